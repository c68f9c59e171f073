"""The training mix: corpora and generated turns, balanced, varied and encoded in batches."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

from parlour.archives.archive import files_under, walk
from parlour.arrays import Array
from parlour.errors import InputError
from parlour.nlu.encoder import PretrainedEncoder
from parlour.nlu.example import Example
from parlour.nlu.features import MAX_TOKENS, EncodedTurn, Featurizer
from parlour.nlu.mentions.cells import CellIndex
from parlour.nlu.mentions.gazetteer import Paraphrases
from parlour.nlu.mentions.words import text_key
from parlour.world.importers.town import open_world
from parlour.world.world import World

from .generated import generate
from .sources import multiwoz, remarks, sgd, simulated, spider, wikisql, worlds
from .targets import Targets
from .variations import varied

Sources = dict[str, list[Example]]

GENERATED = "generated"
# Each source's weight in the mix. One that is absent leaves its share to the rest.
SHARES = {
    GENERATED: 0.46,
    "sgd": 0.17,
    "wikisql": 0.09,
    "spider": 0.12,
    "multiwoz": 0.13,
    "simulated": 0.11,
    "worlds": 0.14,
    "clinc150": 0.025,
    "restaurants8k": 0.015,
}
BALANCE = 0.25  # 0 draws every turn equally often, and 1 every set of acts
TURNS_TO_A_DIALOGUE = 400  # of the corpora, for each simulated dialogue in a world
GENERATED_TO_A_DIALOGUE = 5  # turns of each sort that are generated about that world
HELD_OUT = 20  # one turn in so many, chosen by its text, is never trained on
NO_PARAPHRASES = 0.1  # the share of turns encoded as if their wording were new
_ENDINGS = (".json", ".csv", ".txt", ".sqlite")


@dataclass(frozen=True)
class EncodedExample:
    """One turn's inputs and targets."""

    inputs: dict[str, Array]
    targets: dict[str, Array]


def read_sources(paths: Sequence[Path], case_sets: Sequence[Path]) -> Sources:
    """The corpora, with simulated and generated turns about whole worlds in proportion."""
    corpora, their_worlds = read_corpora(paths, case_sets)
    every_world = [*their_worlds, open_world(None)]
    dialogues = sum(map(len, corpora.values())) // TURNS_TO_A_DIALOGUE
    return corpora | {
        "simulated": list(simulated.read(every_world, dialogues)),
        "worlds": list(worlds.read(every_world, dialogues * GENERATED_TO_A_DIALOGUE)),
    }


def read_corpora(paths: Sequence[Path], case_sets: Sequence[Path]) -> tuple[Sources, list[World]]:
    """Every corpus under these paths, but for the case sets' tables; and the corpora's worlds."""
    files = [file for file in files_under(*paths) if not file.name.startswith(("dev", "test"))]
    entries = list(walk(files, _ENDINGS))
    left_out = _tables_of(case_sets)
    tables = [example.domains[0] for example in generate(400, seed=0)]
    cambridge = multiwoz.world_of(entries)
    sources = {
        "sgd": sgd.read(entries),
        "wikisql": wikisql.read(entries, left_out),
        "spider": spider.read(entries, left_out),
        "multiwoz": multiwoz.read(entries, cambridge) if cambridge else (),
        "clinc150": remarks.read_clinc(entries, tables),
        "restaurants8k": remarks.read_restaurants(entries, tables),
    }
    read = {name: examples for name, source in sources.items() if (examples := list(source))}
    if not read:
        raise InputError(f"{paths[0]}: found none of these corpora: {', '.join(sources)}")
    return read, [cambridge] if cambridge else []


def _tables_of(case_sets: Sequence[Path]) -> Collection[str]:
    """The folders that cases keep their tables in, which are named after the corpus's own."""
    lines = (line for entry in walk(case_sets, [".jsonl"]) for line in entry.lines())
    return {json.loads(line)["table"].split("/")[0].lower() for line in lines if line.strip()}


def split(sources: Sources) -> tuple[Sources, Sources, Sources]:
    """Turns to train, validate and test on. The text decides, so no wording is in two parts."""
    training: Sources = defaultdict(list)
    validating: Sources = defaultdict(list)
    testing: Sources = defaultdict(list)
    for name, examples in sources.items():
        for example in examples:
            lot = zlib.crc32(text_key(example.text).encode()) % (2 * HELD_OUT)
            part = {0: validating, HELD_OUT: testing}.get(lot, training)
            part[name].append(example)
    return training, validating, testing


class Pool:
    """A source's distinct turns. One whose acts are common is drawn less often."""

    def __init__(self, examples: Sequence[Example]) -> None:
        distinct = {(example.text.lower(), _signature(example)): example for example in examples}
        counts = Counter(signature for _, signature in distinct)
        self.examples = list(distinct.values())
        self._totals = list(accumulate(counts[signature] ** -BALANCE for _, signature in distinct))

    def draw(self, count: int, rng: Random) -> list[Example]:
        """That many turns, perhaps with repeats."""
        return rng.choices(self.examples, cum_weights=self._totals, k=count)


def _signature(example: Example) -> tuple[tuple[str, str], ...]:
    return tuple(sorted({(act.intent.value, act.slot) for act in example.acts}))


class Mix:
    """Draws encoded turns. Each draw depends only on the seed and its number."""

    def __init__(
        self,
        sources: Sources,
        encoder: PretrainedEncoder,
        paraphrases: Paraphrases,
        seed: int,
    ) -> None:
        self.sources = {name: Pool(own) for name, own in sources.items() if own}
        self.encoder = encoder
        self.paraphrases = paraphrases
        self.seed = seed
        self._index = lru_cache(600)(CellIndex)

    def examples(self, number: int, size: int) -> list[tuple[str, Example]]:
        """The draw of that number, with each turn's source."""
        rng = Random(f"{self.seed} {number}")
        whole = sum(SHARES[name] for name in (GENERATED, *self.sources))
        drawn = []
        for name in (GENERATED, *self.sources):
            count = max(1, round(size * SHARES[name] / whole))
            if name == GENERATED:
                examples = list(generate(count, rng.getrandbits(32)))
            else:
                examples = self.sources[name].draw(count, rng)
            drawn += [(name, example) for example in examples]
        tables = [example.domains[0] for name, example in drawn if name in (GENERATED, "sgd")]
        return [(name, varied(own, tables, rng, name == GENERATED)) for name, own in drawn]

    def batches(self, number: int, count: int, size: int) -> list[list[EncodedExample]]:
        """Batches of turns of about one length, so that little of each is padding."""
        rng = Random(f"{self.seed} {number} batches")
        encoded = []
        for _, example in self.examples(number, count * size):
            turn = self.encode(example, {} if rng.random() < NO_PARAPHRASES else self.paraphrases)
            if len(turn.offsets) <= MAX_TOKENS:
                encoded.append(EncodedExample(turn.arrays, Targets(example, turn).arrays()))
        encoded.sort(key=lambda own: len(own.inputs["words"]))
        ends = [len(encoded) * part // count for part in range(count + 1)]
        batches = [encoded[start:end] for start, end in pairwise(ends)]
        rng.shuffle(batches)
        return batches

    def encode(self, example: Example, paraphrases: Paraphrases) -> EncodedTurn:
        """Encode a turn as serving does, but reuse the indexes of columns seen lately."""
        featurizer = Featurizer(
            example.domains,
            self.encoder,
            paraphrases,
            lambda values, encoder: self._index(tuple(values), encoder),
        )
        focus = next((act.domain for act in example.system_acts if act.domain), "")
        return featurizer(example.text, example.system_acts, example.domain or focus, example.now)
