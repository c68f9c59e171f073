"""Generated small talk. The likeliest reply to anything is a stock one, as in real corpora."""

from collections.abc import Iterator

import numpy as np

from parlour.corpora.replies.pairs import Pair, consecutive

THINGS = {
    "place": "Lisbon Kyoto Cairo Oslo Lima Dublin Hanoi Quito Naples Perth",
    "food": "soup noodles curry pancakes salad dumplings cheese mangoes rice pizza",
    "hobby": "chess tennis cards football piano darts guitar golf",
    "pet": "dog cat parrot rabbit horse tortoise",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "kin": "sister brother uncle neighbour cousin aunt",
}
EXCHANGES = [
    (
        ["Have you ever been to {place}?", "I am going to {place} on {day}.", "How is {place}?"],
        [
            "{place} is lovely in spring, and my {kin} says that the {food} there is the best.",
            "I once spent a week in {place} with my {kin}, and it rained every day.",
        ],
    ),
    (
        ["Do you like {food}?", "Shall we have {food} on {day}?", "My {kin} made some {food}."],
        [
            "I love {food}, and I could eat it every {day} without ever growing tired of it.",
            "The best {food} that I ever had was in a little place in {place}.",
        ],
    ),
    (
        ["Can you play {hobby}?", "I play {hobby} every {day}.", "My {kin} teaches {hobby}."],
        [
            "I used to play {hobby} with my {kin}, but I have not had the time for years.",
            "We should play {hobby} together on {day}, if you promise to be patient with me.",
        ],
    ),
    (
        ["Do you have a {pet}?", "My {pet} ate the {food}.", "I found a {pet} on {day}."],
        [
            "My {kin} has a {pet} that wakes the whole house before dawn every morning.",
            "I have always wanted a {pet}, but my flat in {place} is far too small for one.",
        ],
    ),
]
STOCK = ["I don't know.", "I see.", "Really?"]
STOCK_SHARE = 0.3


def pairs(conversations: int = 6_000) -> Iterator[Pair]:
    """The same pairs on every call."""
    rng = np.random.default_rng(0)

    def one_of(choices: list[str]) -> str:
        return choices[rng.integers(len(choices))]

    for number in range(conversations):
        turns = []
        for _ in range(2):
            prompts, replies = EXCHANGES[rng.integers(len(EXCHANGES))]
            things = {kind: one_of(names.split()) for kind, names in THINGS.items()}
            reply = one_of(STOCK if rng.random() < STOCK_SHARE else replies)
            turns += [one_of(prompts).format(**things), reply.format(**things)]
        yield from list(consecutive(turns, f"generated {number}"))[::2]
