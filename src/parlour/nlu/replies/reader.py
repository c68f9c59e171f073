"""Reads an agent's replies about some tables, a sentence at a time."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path

from parlour.arrays import Array
from parlour.errors import InputError

from ..encoder import open_encoder
from ..example import DomainSchema, SlotSchema
from ..mentions.cells import SplitTurn
from ..mentions.gazetteer import Gazetteer
from ..mentions.words import phrases_of, stems_of, words_of
from ..model import SHIPPED, open_session, read_card
from .decoding import SentenceDecoder
from .features import SentenceEncoder
from .labels import SentenceReading
from .layout import sentences_of
from .table import IndexedTable

GRAPH = "reader.onnx"
MAX_SENTENCE = 1_500  # characters that are read of one sentence
MAX_REPLY = 10_000  # characters that are read of one reply

Network = Callable[[dict[str, Array]], Mapping[str, Array]]
"""From one sentence's inputs to its logits."""


@lru_cache(4)
def open_network(run: Path | None = None) -> Network:
    """The network of a run of `parlour train reader`; with none, the one that Parlour ships."""
    path = Path(run or SHIPPED) / GRAPH
    if not path.is_file():
        raise InputError(f"{path.parent} is not a finished run of `parlour train reader`")
    return load_network(path)


def load_network(graph: Path) -> Network:
    """The network in a file."""
    session = open_session(graph)
    heads = [output.name for output in session.get_outputs()]

    def network(inputs: dict[str, Array]) -> dict[str, Array]:
        outputs = session.run(None, {name: array[None] for name, array in inputs.items()})
        return {head: logits[0] for head, logits in zip(heads, outputs, strict=True)}

    return network


class ReplyReader:
    """Threads may share one. `now` is the clock that "tomorrow" is read against."""

    def __init__(self, domains: Sequence[DomainSchema], network: Network, now: datetime) -> None:
        self.network = network
        self.now = now
        self._encoder = open_encoder()
        self._tables = {domain.name: IndexedTable(domain) for domain in domains}
        self._joints = {joint for table in self._tables.values() for joint in table.joints}
        self._gazetteers: dict[int, Gazetteer] = {}
        self._encoder_of = cache(lambda name: SentenceEncoder(self._tables[name], self._encoder))
        self._sentence = lru_cache(10_000)(self._read_sentence)

    def __call__(
        self, reply: str, domain: str, asked: Mapping[str, Collection[str]]
    ) -> list[SentenceReading]:
        """`domain` is the one last spoken of, and `asked` the slots that the user wants of each."""
        focus = domain
        readings = []
        for sentence in sentences_of(reply[:MAX_REPLY], self._joints):
            text = sentence[:MAX_SENTENCE]
            domain = self._domain_of(text, domain, focus)
            readings.append(self._sentence(text, domain, frozenset(asked.get(domain, ()))))
        return readings

    def _read_sentence(self, text: str, domain: str, asked: frozenset[str]) -> SentenceReading:
        encode = self._encoder_of(domain)
        sentence = encode(text, self.now)
        logits = self.network(encode.inputs(sentence, asked))
        return SentenceDecoder(encode.table, sentence, logits, self._respell).reading()

    def _domain_of(self, text: str, current: str, focus: str) -> str:
        """A sentence changes the subject by naming one other table's row, or else its noun."""
        if len(self._tables) == 1:
            return current
        words = words_of(text)
        cells = {name: table.cells_in(text, words) for name, table in self._tables.items()}
        at_hand = [current, focus]
        by_row = [
            name
            for name, table in self._tables.items()
            if table.is_named_in(text, cells[name], or_visited=name in at_hand)
        ]
        spans = [(cell.start, cell.end) for name in at_hand for cell in cells[name]]
        others = [word for word in words if not any(a <= word.start < b for a, b in spans)]
        phrases = phrases_of(others)
        by_noun = [name for name, table in self._tables.items() if table.names & phrases.keys()]
        for named in (by_row, by_noun):
            if kept := [name for name in at_hand if name in named]:
                return kept[0]
            if named and (named is by_row or (len(named) == 1 and not cells[current])):
                return named[0]
        return current

    def _respell(self, slot: SlotSchema, words: str) -> str:
        """The one cell that the words are a paraphrase or a part of, as users' words can be."""
        if slot.kind not in ("text", "list") or not slot.values:
            return ""
        if id(slot) not in self._gazetteers:
            paraphrases = read_card(SHIPPED).paraphrases
            domain = DomainSchema("", "", [slot])
            self._gazetteers[id(slot)] = Gazetteer([domain], self._encoder, paraphrases)
        said = SplitTurn.of(words, self._encoder)
        title = stems_of(slot.words)
        content = zip(said.words, said.is_content, strict=True)
        needed = [word for word, is_content in content if is_content and word.stem not in title]
        for found in self._gazetteers[id(slot)].spelt(said):
            is_part = slot.is_key and "part" in found.evidence and not found.evidence["typo"]
            covers = all(found.overlaps(word.start, word.end) for word in needed)
            if covers and len(found.values) == 1 and (found.is_sure or is_part):
                return found.values[0]
        return ""
