"""The sentences of one turn that are about one domain."""

from parlour.dialogue.acts import DONT_CARE, ORDERS, Act, Intent
from parlour.english import joined, plural, with_article
from parlour.world.spec import Domain

from . import questions
from .context import STOCK_SENTENCES, UserContext
from .parts import Parts
from .slots import Modifier, SlotWords, after_a_noun
from .values import count_words
from .wordings import Voice

_POSITIONS = {"1": "first", "2": "second", "3": "third", "-1": "last"}


class Passage:
    """`is_new` is whether the user last spoke of another domain, and so must name this one."""

    def __init__(
        self,
        about: Domain,
        slots: dict[str, SlotWords],
        is_new: bool,
        context: UserContext,
        voice: Voice,
    ) -> None:
        self.slots = slots
        self.is_new = is_new
        self.context = context
        self.voice = voice
        self.key = about.key
        self.noun = about.words
        if about.synonyms and voice.varies(0.4):
            self.noun = voice.choice(about.synonyms)

    def sentences(self, acts: list[Act], corrects: bool = False) -> list[str]:
        """`corrects` is whether they follow a no."""
        parts = Parts.of(acts, self.slots)
        self.is_new |= parts.opens
        stock = [intent for intent in parts.others if intent in STOCK_SENTENCES]
        sentences = [self.context.stock_sentence(intent, self.voice) for intent in stock]
        if Intent.ANOTHER in parts.others:
            sentences.append(self._say("another"))
        if Intent.CANCEL in parts.others and self._is_a_key(parts.constraints):
            act = parts.constraints.pop()
            name = self.slots[act.slot].value(act.value, self.voice)
            sentences.append(self._say("cancel named", v=name))
            self.is_new = False
        elif Intent.CANCEL in parts.others:
            sentences.append(self._say("cancel" if self.context.has_booking else "decline"))

        sentences += self._query(parts)
        names_domain = parts.constraints or parts.opens or Intent.SHOW in parts.others
        sentences += self._position(parts) + self._search(parts) + self._rest(parts, corrects)
        if self.is_new and sentences and not names_domain:
            sentences[0] = f"{self._say('about')} {sentences[0]}"
        return sentences

    def _say(self, name: str, **parts: str) -> str:
        return self.voice.say(name, n=self.noun, **parts)

    def _query(self, parts: Parts) -> list[str]:
        """A question that changes nothing. It takes the turn's constraints for itself."""
        if not parts.others.keys() & {Intent.VERIFY, Intent.COUNT, Intent.COMPARE}:
            return []
        constraints = parts.constraints
        parts.constraints = []
        if Intent.COUNT in parts.others:  # which names the rows
            parts.opens = False
            self.is_new = False
        if Intent.VERIFY in parts.others:
            return [questions.verify(self.slots[act.slot], act, self.voice) for act in constraints]
        if Intent.COMPARE in parts.others:
            own = [questions.compare(self.slots[a.slot], a.intent, self.voice) for a in constraints]
            return own or [self._say("compare all")]
        if not constraints:
            return [self.voice.say("count", n=plural(self.noun))]
        modifiers = self._modifiers(constraints)
        adjectives = [each.words for each in modifiers if each.is_adjective]
        after = after_a_noun([each.words for each in modifiers if not each.is_adjective])
        rows = " ".join([*adjectives, plural(self.noun), questions.of_several(after)])
        return [self._say("count of", x=rows.strip())]

    def _position(self, parts: Parts) -> list[str]:
        """Such as "the second one", with whatever is asked of it."""
        if Intent.REFER not in parts.others:
            return []
        place = parts.others[Intent.REFER].value
        row = self._say(_POSITIONS.get(place, "numbered"), v=place)
        if parts.asked and not any(slot.spec.flag for slot in parts.asked):
            return [self._say("ask about", v=row, x=self._titles(parts))]
        books = parts.others.pop(Intent.BOOK, None)
        return [self._say("refer and book" if books else "refer", x=row)]

    def _titles(self, parts: Parts) -> str:
        """The slots asked for, which are thereby said."""
        titles = [slot.title(self.voice) for slot in parts.asked]
        parts.asked = []
        return joined(titles)

    def _search(self, parts: Parts) -> list[str]:
        shown = parts.others.get(Intent.SHOW)
        count = count_words(shown.value, self.voice) if shown else ""
        if self._is_a_name(parts.constraints) and not shown:
            return [self._naming(parts)]
        if count and not parts.constraints:
            return [self.voice.say("show", n=plural(self.noun), v=count)]
        if not (parts.constraints or parts.opens):
            return []
        if nearer := self._nearer(parts):
            return nearer
        is_alone = len(parts.constraints) == 1 and not (self.is_new or count)
        if is_alone and (remark := self._remark(parts.constraints[0])):
            return [remark]

        modifiers = self._modifiers(parts.constraints)
        after = [each.words for each in modifiers if not each.is_adjective]
        afterthought = []
        if len(modifiers) > 1 and after and not count and self.voice.varies(0.3):
            afterthought = [self._say("also", x=after.pop())]
        wish = f"{self._head(modifiers, count)} {after_a_noun(after)}".strip()
        return [self._say("want" if self.is_new or count else "follow", x=wish), *afterthought]

    def _nearer(self, parts: Parts) -> list[str]:
        """The extreme of a time beside its bound: "anything earlier? Leaving after 15:30"."""
        if len(parts.constraints) != 2 or self.is_new:
            return []
        bound, order = sorted(parts.constraints, key=lambda act: act.intent in ORDERS)
        slot = self.slots[order.slot]
        if order.intent not in ORDERS or order.slot != bound.slot or slot.spec.kind != "time":
            return []
        extreme = "earliest" if order.intent == Intent.LOWEST else "latest"
        return [self._say(extreme, x=slot.constraint([bound], self.voice).words)]

    def _modifiers(self, constraints: list[Act]) -> list[Modifier]:
        return [
            self.slots[name].constraint([a for a in constraints if a.slot == name], self.voice)
            for name in dict.fromkeys(act.slot for act in constraints)
        ]

    def _is_a_key(self, constraints: list[Act]) -> bool:
        return [(act.intent, act.slot) for act in constraints] == [(Intent.INFORM, self.key)]

    def _is_a_name(self, constraints: list[Act]) -> bool:
        if len(constraints) != 1:
            return False
        [act] = constraints
        is_plain = act.intent == Intent.INFORM and act.value != DONT_CARE
        return is_plain and self.slots[act.slot].is_name

    def _naming(self, parts: Parts) -> str:
        [act] = parts.constraints
        name = self.slots[act.slot].value(act.value, self.voice)
        if parts.asked and not any(slot.spec.flag for slot in parts.asked):
            return self._say("ask of", v=name, x=self._titles(parts))
        return self._say("named", v=name)

    def _remark(self, act: Act) -> str:
        """A short answer to the agent's question, or a remark that stands alone; or nothing."""
        slot = self.slots[act.slot]
        is_answer = self._answers([act]) and self.voice.varies(0.6)
        if act.value == DONT_CARE:
            return self._say("shrug") if is_answer else slot.indifference(self.voice)
        if is_answer and slot.yes_or_no(act.value):
            return self._say(slot.yes_or_no(act.value))
        if is_answer:
            return self._say("answer", v=slot.value(act.value, self.voice))
        if act.intent == Intent.EXCLUDE and slot.is_telling(act.value) and self.voice.varies(0.65):
            return self._say("refuse", v=slot.value(act.value, self.voice))
        return ""

    def _answers(self, acts: list[Act]) -> bool:
        """Whether this is one plain value, for the one slot that the agent asked for."""
        first, *others = acts
        if others or first.intent != Intent.INFORM or self.context.asked != (first.slot,):
            return False
        return not self.slots[first.slot].points_elsewhere(first.value)

    def _head(self, modifiers: list[Modifier], count: str) -> str:
        """Such as "the three cheapest red wines"."""
        adjectives = [each.words for each in modifiers if each.is_adjective]
        superlatives = [words[4:] for words in adjectives if words.startswith("the ")]
        adjectives = superlatives + [words for words in adjectives if not words.startswith("the ")]
        if count:
            phrase = " ".join([count, *adjectives, plural(self.noun)])
            return f"the {phrase}" if superlatives else phrase
        if not (adjectives or self.is_new):
            return self._say("thing", x=with_article(self.noun))
        noun = self.noun if self.is_new or self.voice.varies(0.5) else "one"
        phrase = " ".join([*adjectives, noun])
        return f"the {phrase}" if superlatives else with_article(phrase)

    def _rest(self, parts: Parts, corrects: bool) -> list[str]:
        """What follows the search: choosing, booking and asking."""
        sentences = [
            questions.further(self.slots[act.slot], act.intent, self.voice) for act in parts.further
        ]
        if parts.leaves_choice:
            sentences.append(self._say("choose"))
        if parts.details:
            sentences.append(self._booking(parts, corrects))
        elif Intent.BOOK in parts.others:
            sentences.append(self._say("book"))
        elif Intent.CHANGE in parts.others:
            sentences.append(self._say("change what"))
        return sentences + questions.requests(parts.asked, self.voice)

    def _booking(self, parts: Parts, corrects: bool) -> str:
        details = parts.details
        if self._answers(details) and details[0].value != DONT_CARE and self.voice.varies(0.5):
            [act] = details
            return self._say("answer", v=self.slots[act.slot].value(act.value, self.voice))
        amounts = [act for act in details if self.slots[act.slot].spec.phrase.startswith("{}")]
        in_order = amounts + [act for act in details if act not in amounts]
        words = " ".join(self.slots[act.slot].detail(act.value, self.voice) for act in in_order)
        if Intent.CHANGE in parts.others or corrects:
            form = "change" if Intent.CHANGE in parts.others else "correction"
            return self._say(form, x=questions.without_preposition(words))
        return self._say("order" if amounts else "book with", x=words)
