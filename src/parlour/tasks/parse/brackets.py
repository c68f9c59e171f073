"""Labelled brackets, counted as EVALB does under COLLINS.prm."""

from collections import Counter
from collections.abc import Sequence

from parlour.corpora.treebank import WORD, Tree

Bracket = tuple[str, int, int]
PUNCTUATION = {",", ":", "``", "''", "."}
_SAME = {"PRT": "ADVP"}


def brackets(symbols: Sequence[str], tags: Sequence[str]) -> Counter[Bracket] | None:
    """Spans that skip punctuation; None unless the symbols are one tree over all these words."""
    found = Counter[Bracket]()
    opened = list[Bracket]()
    words = 0
    place = 0
    for number, symbol in enumerate(symbols):
        if not opened and (number or symbol[0] != "("):
            return None
        if symbol[0] == "(":
            opened.append((symbol[1:], place, words))
        elif symbol == WORD and words < len(tags):
            place = place + (tags[words] not in PUNCTUATION)
            words = words + 1
        else:
            label, start, words_before = opened.pop()
            if symbol != f"){label}" or words == words_before:
                return None
            if start < place and label != "TOP":
                found[_SAME.get(label, label), start, place] += 1
    return found if not opened and words == len(tags) else None


def counts(gold: Tree, symbols: Sequence[str]) -> tuple[int, int, int, bool]:
    """Brackets matched, in the gold tree and proposed; and whether it is a tree at all.

    What is not a tree proposes nothing, so its gold brackets count as missed.
    """
    wanted = brackets(gold.symbols, gold.tags) or Counter()
    found = brackets(symbols, gold.tags)
    proposed = found or Counter()
    return (wanted & proposed).total(), wanted.total(), proposed.total(), found is not None


def f1(total: Sequence[float]) -> float:
    """F1 of a corpus, from the sum of its trees' `counts`."""
    matched, wanted, proposed, _ = total
    return 2 * matched / max(1, wanted + proposed)
