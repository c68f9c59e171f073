"""Finds a customer's email address, phone number and name in a message, and cuts them out."""

import re
from collections.abc import Callable

from parlour.dialogue.acts import Act, Intent, intents_of
from parlour.dialogue.state import DialogueState, Topic
from parlour.english import word_set
from parlour.world.shop.contacts import MIN_DIGITS, checked_contact
from parlour.world.spec import Contact
from parlour.world.world import World

from .names import CUT, NameFinder

MIN_MISTYPED = 4  # digits that pass for an attempt at a phone number, when one was asked for
_LEAD_IN = r"(?:\b(?:and|with|my|our|the|new|correct|right|best|on|at|to|via|by|use)\s+){0,4}"
_LINK = r"(?:\s*(?:is|'s|should be|would be|to|me|us|on|at|it's|:|=|-)(?![\w@.]))*\s*"
_EMAIL_WORD = r"e-?mail(?: address)?"
_PHONE_WORD = r"(?:(?:tele|cell ?)?phone|mobile|cell|tel\.?|contact)(?: (?:number|no\.?))?|number"
_REACH = r"(?:you can )?(?:reach|call|ring|text|contact|write to)"
_EMAIL = re.compile(
    rf"(?:{_LEAD_IN}\b(?:{_EMAIL_WORD}|address|{_REACH}){_LINK})?"
    r"<?(?<![\w.+%'-])(?:mailto:)?(?P<value>\w[^\s@<>,;:()]*@[^\s<>,;:()!?]*(?<![.'\"]))>?",
    re.IGNORECASE,
)
_SPOKEN_EMAIL = re.compile(
    r"(?<![\w.+-])([\w.+-]+(?: dot [\w+-]+)*) (?:at|@|\(at\)) ([\w-]+(?:(?:\.| dot )[a-z][\w-]+)+)",
    re.IGNORECASE,
)
_DOTTED = re.compile(r"(?<![\w.+-])[\w+-]{2,}(?:\.[a-z][\w-]+)+", re.IGNORECASE)
_PHONE = re.compile(
    rf"(?P<cue>{_LEAD_IN}\b(?:{_PHONE_WORD}|{_REACH}){_LINK})?"
    r"(?<![\w$£€:.-])(?!\d\d? [0+(])(?P<value>\(?\+?\(?\d(?:[\d()/-]|[ .](?=[\d(]))*\d)(?![\w:])",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[./-]\d\d?[./-](\d\d){1,2}( .*)?")
_WORDS_FOR: dict[Contact, str] = {"name": "name", "email": _EMAIL_WORD, "phone": _PHONE_WORD}
_WRONG = r"wrong|incorrect|not right|(?:isn't|not) correct|misspel\w+|spel\w+ wrong|a typo"
_FILLERS = word_set(
    "a and also are at details here i is it it's its me my of on please that that's the them this"
    " to use with you can oh oops sorry actually should be mean meant not course sure but um"
    " make so just ah instead rather m s work change"
)


class ContactReader:
    """Reads one turn. What counts as a contact depends on what the agent has just asked."""

    def __init__(
        self, world: World, domain: str, state: DialogueState, nlu: Callable[[str], list[Act]]
    ) -> None:
        self._domain = domain
        self._spec = world.spec.domains[domain]
        self._slots = self._spec.contacts
        proposal = state.proposal
        slots = state.topics.get(domain, Topic()).slots
        given = proposal.details if proposal else {name: slots[name].value for name in slots}
        self._known = {kind: given[slot] for kind, slot in self._slots.items() if given.get(slot)}
        requests = [act.slot for act in state.system_acts if act.intent == Intent.REQUEST]
        self._asked = {kind for kind, slot in self._slots.items() if slot in requests}
        missing = set(self._spec.details) - given.keys()
        self._awaits_contacts = bool(proposal) and missing <= {*self._slots.values()}
        self._is_ordering = proposal is not None
        self._was_stated = bool(intents_of(state.system_acts) & {Intent.READ_BACK, Intent.BOOK})
        self._names = NameFinder(world, domain, nlu)
        self._found: dict[Contact, list[str]] = {}

    def cut(self, text: str) -> tuple[str, list[Act]]:
        """What is left of the text, and an act for each contact. The desk checks them."""
        rest = text.replace(CUT, " ").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
        if "email" in self._slots:
            rest = self._cut_emails(rest)
        if "phone" in self._slots:
            rest = _PHONE.sub(self._take_phone, rest)
        if "name" in self._slots:
            rest = self._cut_name(rest)
        acts = [self._inform(kind, values) for kind, values in self._found.items()]
        for kind, value in self._known.items():
            rest, complaints = _complaint_about(kind).subn(CUT, rest)
            if complaints and kind not in self._found:
                acts.append(Act(Intent.EXCLUDE, self._domain, self._slots[kind], value))
        return (_tidied(rest), acts) if acts else (text, [])

    def _take(self, kind: Contact, value: str) -> str:
        slot = self._spec.slots[self._slots[kind]]
        self._found.setdefault(kind, []).append(checked_contact(slot, value) or value)
        return CUT

    def _inform(self, kind: Contact, values: list[str]) -> Act:
        """Of the two in "not this one but that one", the new one is meant."""
        new = [value for value in values if value != self._known.get(kind)] or values
        return Act(Intent.INFORM, self._domain, self._slots[kind], new[-1], words=new[-1])

    def _cut_emails(self, text: str) -> str:
        if "email" in self._asked or re.search(_EMAIL_WORD, text, re.IGNORECASE):
            text = _SPOKEN_EMAIL.sub(lambda own: f"{own[1]}@{own[2]}".replace(" dot ", "."), text)
        if "@" in text:
            return _EMAIL.sub(lambda own: self._take("email", own["value"]), text)
        if "email" in self._asked:
            return _DOTTED.sub(lambda own: self._take("email", own[0]), text)
        return text

    def _take_phone(self, match: re.Match[str]) -> str:
        """Other long numbers are dates, prices and product codes."""
        value = match["value"]
        digits = sum(map(str.isdigit, value))
        is_asked = "phone" in self._asked
        has_cue = bool(match["cue"]) and (self._is_ordering or "my " in match["cue"].lower())
        is_beside_others = self._was_stated or self._awaits_contacts or bool(self._found)
        is_likely = has_cue or is_beside_others or (self._is_ordering and value[0] in "0(")
        is_phone = digits >= MIN_DIGITS and (is_likely or value[0] == "+")
        if _DATE.fullmatch(value) or not (is_phone or (is_asked and digits >= MIN_MISTYPED)):
            return match[0]
        return self._take("phone", value)

    def _cut_name(self, text: str) -> str:
        names = self._names
        known = self._known.get("name", "")
        found = names.announced(text, known, self._is_ordering)
        if not found and known and (self._is_ordering or self._was_stated):
            found = names.corrected(text, known)
        if not found and not known and self._awaits_contacts:
            found = names.answered(text, is_fresh="name" in self._asked)
        if not found and self._found and not known:
            found = names.beside_a_contact(text)
        if not found:
            return text
        return text[: found.start] + self._take("name", found.name) + text[found.end :]


def _complaint_about(kind: Contact) -> re.Pattern[str]:
    """As in "that's the wrong email", "the name is misspelt" and "change my number"."""
    noun = rf"(?:{_WORDS_FOR[kind]})\b(?! of)"
    forms = [
        rf"(?:(?:my|the|that|you got|you've got) ){{0,3}}{noun}(?:'s| is| was)? (?:{_WRONG})",
        rf"(?:wrong|not my|different|another|misspel\w+ my) {noun}",
        rf"(?:(?:can i|can you|could you|i want to) )?(?:change|correct|fix) (?:my|the) {noun}",
    ]
    return re.compile(rf"\b(?:{'|'.join(forms)})", re.IGNORECASE)


def _tidied(text: str) -> str:
    """Without the words that only led up to a contact."""
    pieces = [own.strip(" ,;/-") for own in text.split(CUT)]
    clauses = [clause.strip() for piece in pieces for clause in re.split(r"[,;] |\n", piece)]
    kept = [own for own in clauses if not {*re.findall(r"[\w']+", own.lower())} <= _FILLERS]
    return ", ".join(re.sub(r"^(?:\. |and )|\s(?:and|but|with|for)$", "", own) for own in kept)
