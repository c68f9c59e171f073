"""The little grammar that names and replies need."""

import re
from collections.abc import Sequence


def words_of_name(name: str) -> str:
    """From WineName, wine_name or WINE NAME."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(re.sub(r"[_*,()\[\]{}]|(?<=\w)[-.](?=\D)", " ", spaced).lower().split())


def singular(noun: str) -> str:
    if noun.endswith(("ss", "us", "is", "series", "species", "news")) or len(noun) < 4:
        return noun
    if noun.endswith("ies") and not noun.endswith(("movies", "cookies", "pies")):
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("ches", "shes", "sses", "xes")) else noun.removesuffix("s")


def plural(noun: str) -> str:
    head, joint, rest = noun.partition(" to ")
    if re.search(r"[^aeiou]y$", head):
        return f"{head[:-1]}ies{joint}{rest}"
    ending = "es" if head.endswith(("s", "x", "ch", "sh")) else "s" * head.isascii()
    return head + ending + joint + rest


def with_article(words: str) -> str:
    return f"{'an' if words[0].lower() in 'aeiou' else 'a'} {words}"


def joined(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)
