"""Generated trees, from a small grammar."""

from collections.abc import Iterator

import numpy as np

from parlour.corpora.treebank import Tree, read_trees

RULES = {
    "S": ["NP VP .", "NP VP .", "NP VP .", "PP , NP VP ."],
    "NP": ["DT NN", "DT NN", "DT JJ NN", "DT JJ JJ NN", "NNP", "PRP"],
    "VP": ["VBD", "VBD NP", "VBD NP", "VBD NP PP", "VBD PP", "VBD ADVP", "MD VP+", "VBD SBAR"],
    "VP+": ["VB NP", "VB PP"],
    "PP": ["IN NP"],
    "ADVP": ["RB"],
    "SBAR": ["IN+ S+"],
    "S+": ["NP VP"],
}
WORDS = {
    "DT": "the a every this",
    "NN": "cat dog mat child cook river garden letter ship window teacher bird",
    "JJ": "old small green quiet brave tall",
    "NNP": "Ada Paris Oslo Rome",
    "PRP": "it you",
    "VBD": "saw found sat liked wrote heard said chased",
    "VB": "see find watch follow",
    "MD": "will can",
    "IN": "on in near under with",
    "IN+": "that because",
    "RB": "slowly today twice",
    ".": ".",
    ",": ",",
}


def trees(count: int = 3_000) -> Iterator[Tree]:
    """The same trees on every call."""
    rng = np.random.default_rng(0)

    def grown(symbol: str) -> str:
        choices = RULES.get(symbol) or WORDS[symbol].split()
        choice = choices[rng.integers(len(choices))]
        inside = " ".join(map(grown, choice.split())) if symbol in RULES else choice
        return f"({symbol.rstrip('+')} {inside})"

    return read_trees("\n".join(grown("S") for _ in range(count)), "the generated trees")
