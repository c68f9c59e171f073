"""A user's turn as words, in many ways. It serves the simulated user and the lessons alike."""

import re
from itertools import groupby

from parlour.nlu.english import ORDINALS, joined, plural, with_article
from parlour.nlu.glossary import Term
from parlour.nlu.spotting import Context
from parlour.sim.batch import Batch
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import ANY, CHOICE, INFORM, NO_SLOT, REF
from parlour.world.codec import Coded, coded_acts

from .phrasing import Phrasing

TYPOS = 0.02  # of the words that have five letters or more
_ALONE = {acts.BYE: "bye", acts.THANK: "thank", acts.GREET: "greet", acts.ANOTHER: "another"}
_ALONE |= {acts.RESTART: "restart", acts.CANCEL: "cancel"}


class Speaker(Phrasing):
    def say(self, turn: list[Coded], context: Context) -> str:
        sentences = []
        for domain, own in groupby(turn, lambda act: act.domain):
            sentences += self._about(domain, [*own], context)
        if sentences and turn[0].domain >= 0:
            sentences[0] = f"{self.pick('lead')} " * self.chance_if_learnt(0.15) + sentences[0]
            sentences[-1] += f" {self.pick('tail')}" * self.chance_if_learnt(0.08)
        text = " ".join(s + "." * (s[-1:] != "?" and self.chance(0.6)) for s in sentences)
        if self.chance(0.3):
            text = re.sub(r"\b(what|where|who|it|that) is\b", r"\1's", text)
        return re.sub(r"[A-Za-z]{5,}", self._perhaps_mistyped, text[:1].upper() + text[1:])

    def _perhaps_mistyped(self, word: re.Match[str]) -> str:
        if not self.chance(TYPOS):
            return word[0]
        text, at = word[0], self.rng.randrange(1, len(word[0]) - 1)
        one, two = text[at], text[at + 1]
        return text[:at] + self.rng.choice([two, two + one, one + one + two]) + text[at + 2 :]

    def _about(self, domain: int, turn: list[Coded], context: Context) -> list[str]:
        if domain >= 0:
            nouns = self.glossary.nouns(domain)
            self.noun = nouns[0] if self.chance(0.6) else self.rng.choice(nouns)
        terms, of_slots = self.glossary.terms, [act for act in turn if act.slot >= 0]
        asked = [terms[act.slot] for act in of_slots if act.intent == acts.REQUEST]
        stated = [act for act in of_slots if act.intent != acts.REQUEST]
        details = [act for act in stated if terms[act.slot].field.spec.booking]
        wanted = [act for act in stated if act not in details]
        special = {(act.intent, act.slot): act.value for act in turn if act.slot < 0}
        is_new = (INFORM, NO_SLOT) in special or domain != context.focus
        count = self.count(special[acts.SHOW, CHOICE]) if (acts.SHOW, CHOICE) in special else ""

        sentences = [self.pick(_ALONE[act.intent]) for act in turn if act.intent in _ALONE]
        if len(wanted) == 1 and self._is_name(wanted[0]) and not count:
            return [
                *sentences,
                *self._naming(wanted[0], asked, context),
                *self._booking(details, context),
            ]
        if (
            len(wanted) == 1
            and not (is_new or count)
            and (short := self._short(wanted[0], context))
        ):
            sentences.append(short)
        elif wanted or (INFORM, NO_SLOT) in special:
            sentences.append(self._search(wanted, is_new, count))
        elif count:
            self.noun = plural(self.noun)
            sentences.append(self.pick("show", v=count))
        opening = f"about the {self.noun}, " * (is_new and not sentences)
        later = [self.pick("choose")] * ((INFORM, CHOICE) in special) + self._booking(
            details, context
        )
        later += [self.pick("book")] * ((acts.REQUEST, REF) in special)
        later += [self.question(asked)] if asked else []
        return sentences + [opening + sentence for sentence in later[:1]] + later[1:]

    def _is_name(self, act: Coded) -> bool:
        return self.glossary.terms[act.slot].is_key and act.intent == INFORM and act.value != ANY

    def _naming(self, act: Coded, asked: list[Term], context: Context) -> list[str]:
        name, questions = self.value(self.glossary.terms[act.slot], act.value), []
        if asked:
            questions.append(self.question(asked))
        if act.value in context.shown[:5]:
            return [self.pick("ordinal", v=[*ORDINALS][context.shown.index(act.value)]), *questions]
        if not asked:
            return [self.pick("named", v=name)]
        if re.search(r"\bit\b", questions[0]) and self.chance(0.6):
            return [re.sub(r"\bit\b", lambda _: name, questions[0], count=1)]
        return [self.pick("ask of", v=name, x=joined([*map(self.name, asked)]))]

    def _short(self, act: Coded, context: Context) -> str:
        """An answer to the agent's question, or a remark that stands alone; or nothing."""
        term = self.glossary.terms[act.slot]
        is_answer = context.asked == (act.slot,) and act.intent == INFORM and self.chance(0.6)
        if act.value == ANY:
            return self.pick("shrug") if is_answer else self.pick("any", s=self.name(term))
        if is_answer and term.is_flag:
            return self.pick("no" if self.glossary.spelling(term, act.value) == "no" else "yes")
        if is_answer:
            return self.pick("answer", v=self.value(term, act.value))
        is_refusal = act.intent == acts.EXCLUDE and self.glossary.is_plain(term, act.value)
        if is_refusal and self.chance(0.65):
            return self.pick("refuse", v=self.value(term, act.value))
        return ""

    def _search(self, wanted: list[Coded], is_new: bool, count: str) -> str:
        slots = dict.fromkeys(act.slot for act in wanted)
        parts = [self.constraint([act for act in wanted if act.slot == slot]) for slot in slots]
        before = [words for is_adjective, words in parts if is_adjective]
        after = [words for is_adjective, words in parts if not is_adjective]
        if len(before) == len(parts) == 1 and not (is_new or count) and self.chance(0.4):
            return self.pick("follow", x=before[0])
        tail = self.rng.choice([" ", ", ", " and "]).join(after)
        wish = f"{self._head(before, is_new, count)} {tail}".strip()
        return self.pick("want" if is_new or count else "follow", x=wish)

    def _head(self, adjectives: list[str], is_new: bool, count: str) -> str:
        """Such as "the three cheapest red wines"."""
        is_definite = any(words.startswith("the ") for words in adjectives)
        adjectives = sorted(adjectives, key=lambda words: not words.startswith("the "))
        words = [self.pick("praise")] * self.chance(0.1 * (not is_definite))
        words += [adjective.removeprefix("the ") for adjective in adjectives]
        if count or (is_new and self.chance(0.15)):
            return "the " * is_definite + " ".join([count, *words, plural(self.noun)]).strip()
        if not (words or is_new):
            return self.pick("thing") * self.chance(0.6)
        if not (adjectives and self.chance(0.25)):
            words.append(self.noun if is_new or self.chance(0.5) else "one")
        return f"the {' '.join(words)}" if is_definite else with_article(" ".join(words))

    def _booking(self, details: list[Coded], context: Context) -> list[str]:
        if not details:
            return []
        first, is_answer = details[0], context.asked == tuple(act.slot for act in details)
        if is_answer and not details[1:] and first.value > acts.REFERENCE and self.chance(0.5):
            return [self.pick("answer", v=self.value(self.glossary.terms[first.slot], first.value))]
        return [self.pick("book with", x=" ".join(map(self.detail, details)))]


def spoken(speaker: Speaker, batch: Batch, row: int) -> tuple[str, Context]:
    """A simulated user's turn, after any noise. Its wording follows from its own seed and turn."""
    dialogues, now = batch.dialogues, batch.dialogues.now[row]
    context = Context().after(coded_acts(dialogues.reply[row]), int(now["focus"]))
    speaker.rng.seed(int(now["key"]) + int(now["turns"]))
    return speaker.say(coded_acts(dialogues.heard[row]), context), context
