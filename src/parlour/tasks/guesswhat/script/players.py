"""A scripted questioner and oracle, set to match people's statistics.

The constants were fixed on the training scenes before any model learnt from them. They are part of
the benchmark: never change one to help a model.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from msgspec.structs import replace

from parlour.corpora.coco import Box, Scene
from parlour.corpora.guesswhat import NO, NOT_APPLICABLE, YES, Game, Turn, require_playable
from parlour.errors import InputError

from .meaning import Question, Truth
from .things import looks_of
from .wording import say, takes_noun, wordings

SCRIPTED = "scripted"
# As in the official games.
MIN_AREA = 50
MIN_OBJECTS = 3
MAX_OBJECTS = 20

# How well each topic is liked while the category is open, and once it is known.
OPEN = {"category": 1.0, "kind": 1.0, "position": 0.02, "size": 0.03, "neighbour": 0.01, "order": 0}
KNOWN = {"category": 0, "kind": 0, "position": 1.0, "size": 0.5, "neighbour": 0.7, "order": 0.25}
IDLE = 0.35  # the chance of asking about looks, once the category is known
NAMING = 0.3  # of naming a known category again
CONFIRMING = 0.55  # of one more question when only one candidate is left
PATIENCE = 7  # questions
GIVING_UP = 0.2  # after those, the chance of guessing at each turn
MISTAKE = 0.05  # the chance that the oracle is wrong
UNSURE = 0.018  # and that it says N/A


def candidates(boxes: Sequence[Box]) -> tuple[Box, ...]:
    """Those that can be seen; in a crowded scene, the largest. Ids are made up if they repeat."""
    largest = sorted(range(len(boxes)), key=lambda place: -boxes[place].area)[:MAX_OBJECTS]
    kept = [boxes[place] for place in sorted(largest) if boxes[place].area >= MIN_AREA]
    if len({box.id for box in kept}) < len(kept):
        return tuple(replace(box, id=number) for number, box in enumerate(kept))
    return tuple(kept)


def games_in(scene: Scene, count: int) -> Iterator[Game]:
    """They depend on the scene alone, and are numbered from 0."""
    objects = candidates(scene.boxes or ())
    if scene.picture and len(objects) >= MIN_OBJECTS:
        try:
            require_playable(scene.picture, objects)
        except InputError as error:
            raise InputError(f"{scene.boxed_in[0]}: {error}") from None
        truth = Truth(objects)
        rng = Random(zlib.crc32(scene.id.encode()))
        for number in range(count):
            target = rng.randrange(len(objects))
            turns, guess = _play(truth, target, rng)
            status = "success" if guess == target else "failure"
            yield Game(number, scene.picture, objects, target, turns, status, SCRIPTED)


def _play(truth: Truth, target: int, rng: Random) -> tuple[tuple[Turn, ...], int]:
    turns: list[Turn] = []
    asked = set[Question]()
    doubts = [0] * len(truth.objects)
    while True:
        least = min(doubts)
        likely = [place for place, doubt in enumerate(doubts) if doubt == least]
        is_done = len(likely) == 1 and rng.random() > CONFIRMING
        is_tired = len(turns) >= PATIENCE and rng.random() < GIVING_UP
        question = None if is_done or is_tired else _next_question(truth, likely, asked, rng)
        if question is None:
            return tuple(turns), rng.choice(likely)
        asked.add(question._replace(noun=""))
        answer = _reply(truth.answer(question, target), rng)
        turns.append((say(question, rng), answer))
        if answer != NOT_APPLICABLE and question.topic != "looks":
            members = truth.members(question)
            for place in range(len(doubts)):
                fits = bool(members >> place & 1)
                if fits != (answer == YES):
                    doubts[place] += 1


def _next_question(
    truth: Truth, likely: list[int], asked: set[Question], rng: Random
) -> Question | None:
    categories = {truth.categories[place] for place in likely}
    hunch = rng.choice(likely)
    category = truth.categories[hunch]
    is_known = len(categories) == 1
    plain = Question("category", category)
    looks = looks_of(truth.objects[hunch].kind.lower())
    if len(likely) == 1 and plain not in asked:
        return plain
    if is_known and looks and rng.random() < IDLE:
        idle = Question("looks", rng.choice(looks))
        if idle not in asked:
            return idle
    everyone = sum(1 << place for place in likely)
    liking = KNOWN if is_known else OPEN
    # Any question that parts the candidates will do, however unevenly; or one that fits the last.
    options = [
        question
        for question, members in truth.holds.items()
        if liking[question.topic] and members & everyone and question not in asked
        if (everyone & ~members if len(likely) > 1 else question.topic != "order")
    ]
    if not options:
        return None
    (question,) = rng.choices(options, [liking[option.topic] for option in options])
    is_named = is_known and takes_noun(question) and rng.random() < NAMING
    return question._replace(noun=category) if is_named else question


def _reply(right: int, rng: Random) -> int:
    toss = rng.random()
    if toss < UNSURE:
        return NOT_APPLICABLE
    return {YES: NO, NO: YES}.get(right, right) if toss < UNSURE + MISTAKE else right


class ScriptedOracle:
    """Answers without mistakes, but only what the script itself could have said."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self.meanings = {_key(text): question for text, question in wordings(kinds)}

    def meaning(self, text: str) -> Question | None:
        """What the script means by this text, if it ever says it."""
        return self.meanings.get(_key(text))

    def answer(self, text: str, truth: Truth, target: int) -> int:
        """The true answer; or N/A, to a question that the script never asks."""
        question = self.meaning(text)
        return truth.answer(question, target) if question else NOT_APPLICABLE


def _key(text: str) -> str:
    return "".join(text.lower().split())
