"""Penn Treebank brackets, with traces and function tags removed as parsers are scored."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from parlour.archives.archive import walk
from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError

from .records import split_in

WORD = "XX"  # stands for any word and its tag in a linearised tree
MAX_WORDS = 400
ROOTS = ("", "ROOT", "TOP", "S1")
_TREES = (".mrg", ".ptb", ".tree", ".trees", ".penn")
ENDINGS = (*_TREES, "", ".txt", ".clean")
_TOKEN = re.compile(r"^\*x\*.*|\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|\)|[^\s()]+", re.M)


@dataclass
class Tree:
    """A parse, linearised. `symbols` are as in "(S (NP XX )NP (VP XX )VP )S"."""

    symbols: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        leaves = (f" ({tag} {word})" for tag, word in zip(self.tags, self.words, strict=True))
        parts = (next(leaves, " (XX ?)") if s == WORD else _written(s) for s in self.symbols)
        return "".join(parts).strip()


def _written(symbol: str) -> str:
    return ")" if symbol.startswith(")") else f" {symbol}"


def read_trees(text: str, place: object) -> Iterator[Tree]:
    """Yield the trees in a text. A fault is reported with its line."""

    def wrong(position: int, cause: str) -> InputError:
        line = text.count("\n", 0, position) + 1
        return InputError(f"{place}, line {line}: {cause}")

    tree = Tree()
    open_labels: list[str] = []
    start = 0  # of the tree, in the text
    for token in _TOKEN.finditer(text):
        tag, word, label = token.groups()
        if label is not None:
            if not open_labels:
                start = token.start()
            elif label in ROOTS[:3]:
                raise wrong(start, "this tree is not closed before the next begins")
            open_labels.append(_without_function(label))
            tree.symbols.append(f"({open_labels[-1]}")
        elif token[0].startswith("*x*") and not open_labels:  # the copyright notice
            continue
        elif not open_labels:
            raise wrong(token.start(), f"{token[0][:40]!r} stands outside any tree")
        elif tag == "-NONE-":
            continue
        elif tag:
            tree.symbols.append(WORD)
            tree.words.append(word)
            tree.tags.append(tag)
        elif token[0] != ")":
            raise wrong(token.start(), f"the word {token[0][:40]!r} has no tag of its own")
        else:
            label = open_labels.pop()
            if tree.symbols[-1] == f"({label}":  # it held only traces
                tree.symbols.pop()
            else:
                tree.symbols.append(f"){label}")
            if not open_labels:
                if len(tree.words) > MAX_WORDS:
                    raise wrong(start, f"{len(tree.words):,} words; the limit is {MAX_WORDS}")
                if tree.words:
                    yield _unrooted(tree)
                tree = Tree()
    if open_labels:
        raise wrong(start, f"this tree lacks {len(open_labels)} closing bracket(s)")


@lru_cache(4096)
def _without_function(label: str) -> str:
    return re.split(r"(?<=.)[-=|]", label)[0]


def _unrooted(tree: Tree) -> Tree:
    """Drop the bracket around a whole tree; where it alone joins the parts, call it TOP."""
    if tree.symbols[0][1:] in ROOTS:
        inner = tree.symbols[1:-1]
        depths = accumulate({"(": 1, ")": -1}.get(symbol[0], 0) for symbol in inner)
        parts = list(depths).count(0)
        tree.symbols = inner if parts == 1 and len(inner) > 1 else ["(TOP", *inner, ")TOP"]
    return tree


def tree_files(paths: Sequence[Path]) -> Iterator[ArchiveEntry]:
    """Yield the files of trees under these paths."""
    return filter(has_trees, walk(paths, ENDINGS))


def has_trees(entry: ArchiveEntry) -> bool:
    """Tell a file of trees by its ending, or else by its opening brackets."""
    opening = rb"\s*\([\sA-Z1]*\("
    ending = Path(entry.name).suffix
    return ending in _TREES or (ending in ENDINGS and re.match(opening, entry.glance()) is not None)


def splits_of(names: list[str]) -> list[str]:
    """Return each file's split, by its name.

    The whole Wall Street Journal has sections 2 to 21, 22 and 23, and "unused" for the rest.
    """
    matches = [re.match(r"wsj_(\d\d)\d\d\.", name) for name in names]
    sections = [int(match[1]) if match else None for match in matches]
    standard = {22: "validation", 23: "test"} | dict.fromkeys(range(2, 22), "train")
    is_whole = {2, 22, 23} <= set(sections)
    return [
        standard.get(section, "unused") if is_whole and section is not None else split_in(name)
        for name, section in zip(names, sections, strict=True)
    ]
