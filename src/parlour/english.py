"""The little grammar that names and replies need.

The rules are written out because the `inflect` package takes longer to import than a table takes
to become an agent.
"""

import re
from collections.abc import Sequence


def word_set(words: str) -> frozenset[str]:
    """The words of a text, for lists too long to quote one by one."""
    return frozenset(words.split())


PEOPLE = ("people", "guests", "passengers", "persons")  # what the size of a party counts
_UNCOUNTED = word_set(
    "series species news sheep fish deer aircraft craft staff equipment furniture luggage baggage "
    "information software hardware music jewellery jewelry clothing data media headquarters means "
    "jeans trousers shorts scissors sunglasses physics mathematics athletics politics"
)
_IRREGULAR = {
    "person": "people", "child": "children", "man": "men", "woman": "women", "mouse": "mice",
    "goose": "geese", "foot": "feet", "tooth": "teeth", "ox": "oxen", "quiz": "quizzes",
    "criterion": "criteria", "phenomenon": "phenomena", "alumnus": "alumni", "cactus": "cacti",
    "fungus": "fungi", "analysis": "analyses", "thesis": "theses", "crisis": "crises",
    "diagnosis": "diagnoses", "oasis": "oases", "axis": "axes", "matrix": "matrices",
}  # fmt: skip
_IN_VES = "knife wife life leaf loaf shelf bookshelf half calf wolf scarf thief elf hoof"
_IN_OES = "tomato potato hero echo torpedo volcano mango domino veto mosquito"
_ENDING_IN_S = (
    "bus minibus gas lens atlas canvas alias bias iris status campus bonus virus census circus "
    "chorus genus octopus syllabus thermos"
)
_ENDING_IN_E = (
    "movie cookie pie tie brownie smoothie hoodie beanie calorie zombie selfie rookie veggie "
    "goalie brasserie patisserie prairie quiche niche cache ache headache brioche creche "
    "avalanche moustache mousse"
)
_PLURALS = (
    _IRREGULAR
    | {noun: re.sub("fe?$", "ves", noun) for noun in _IN_VES.split()}
    | {noun: f"{noun}es" for noun in (*_IN_OES.split(), *_ENDING_IN_S.split())}
    | {noun: f"{noun}s" for noun in (*_ENDING_IN_E.split(), "menu", "tutu", "guru", "emu", "taxi")}
    | {
        noun: f"{noun}s"
        for noun in ("ski", "kiwi", "safari", "deli", "monarch", "stomach", "epoch")
    }
    | {noun: f"{noun}s" for noun in ("sku", "cpu", "gpu", "tv", "pc")}
    | {noun: noun for noun in _UNCOUNTED}
)
_SINGULARS = {many: one for one, many in _PLURALS.items()}
# The word that takes the ending: the last, or the one before "of" in "bottle of wine".
_HEAD = re.compile(r"[a-z]+(?= (?:of|to|for|in|per|with) |$)", re.IGNORECASE)


def words_of_name(name: str) -> str:
    """The plain words of WineName, wine_name or WINE NAME."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(re.sub(r"[_*,()\[\]{}]|(?<=\w)[-.](?=\D)", " ", spaced).lower().split())


def singular(noun: str) -> str:
    """Of a noun or a phrase. One that is singular already stays as it is."""
    return _HEAD.sub(lambda word: _cased(_singular(word[0].lower()), word[0]), noun, count=1)


def plural(noun: str) -> str:
    """Of a noun or a phrase. One that is plural already, or is not English, stays as it is."""
    return _HEAD.sub(lambda word: _cased(_plural(word[0].lower()), word[0]), noun, count=1)


def _singular(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    if word in _PLURALS or len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "sses", "xes", "zzes")):
        return word[:-2]
    return word.removesuffix("s")


def _plural(word: str) -> str:
    if word in _PLURALS:
        return _PLURALS[word]
    if _singular(word) != word:
        return word
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _cased(word: str, model: str) -> str:
    """The word with the model's capitals, as far as the two agree."""
    kept = (old if old.lower() == new else new for new, old in zip(word, model, strict=False))
    return "".join(kept) + word[len(model) :]


def with_article(words: str) -> str:
    """With "a" or "an", by the sound that the words begin with."""
    is_vowel = re.match(
        r"(?!uni|us[eau]|uti|eu|one\b)[aeiou]|hour|honou?r|honest|heir", words.lower()
    )
    return f"{'an' if is_vowel else 'a'} {words}"


def joined(parts: Sequence[str], word: str = "and") -> str:
    """As a list in a sentence: "red, white and rosé"."""
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)
