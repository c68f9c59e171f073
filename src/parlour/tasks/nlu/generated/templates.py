"""The notation of the data files.

    == name           starts a section. In `frames/` it is a rule, and each line an alternative.
    3* text           an alternative that is three times as likely
    (a|b)  [a|b]      one of these; one of these or nothing
    <rule argument>   the rule, with the argument in place of its #. It is sought in `rules.py`,
                      in the current column, as `kind.rule`, in the table, and in `frames/`.
    <@tag,tag text>   the text, about an unused column of that name or kind, or with that rule
    {Intent}          an act. A relation also says a value of the current column.
    {Intent=3 text}   an act with that value, and the text as its words
    //                ends what the agent said, and starts the user's turn

An alternative that does not fit the table, such as "cheap" with no price, is drawn again.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from parlour.dialogue.acts import Intent

_TOKEN = re.compile(r"<@?[\w.,]+ ?|\{\w+(?:=[\w:-]*)? ?|//|[()\[\]|>}#]|(?:(?!//)[^()\[\]|<>{}#])+")
_WEIGHT = re.compile(r"(?:(\d+)\* )?(.*)")
_CLOSERS = {"(": ")", "[": "]", "<": ">", "{": "}"}


@dataclass(frozen=True)
class Choice:
    options: tuple["Template", ...]


@dataclass(frozen=True)
class Call:
    rule: str
    argument: "Template"


@dataclass(frozen=True)
class About:
    tags: frozenset[str]
    body: "Template"


@dataclass(frozen=True)
class Label:
    intent: Intent
    value: str | None
    body: "Template"


Template = tuple[str | Choice | Call | About | Label, ...]


@cache
def parse(text: str) -> Template:
    tokens = deque([*_TOKEN.findall(text), ")"])
    template = _group(tokens, ")", text)
    if tokens:
        raise ValueError(f"unbalanced template: {text}")
    return template


def _group(tokens: deque[str], closer: str, text: str) -> Template:
    options: list[Template] = [()]
    while tokens:
        token = tokens.popleft()
        if token == closer:
            return options[0] if len(options) == 1 else (Choice(tuple(options)),)
        if token in _CLOSERS.values():
            break
        if token == "|":
            options.append(())
        elif token[0] in _CLOSERS:
            options[-1] += _bracket(token.strip(), _group(tokens, _CLOSERS[token[0]], text))
        else:
            options[-1] += (token,)
    raise ValueError(f"unbalanced template: {text}")


def _bracket(opener: str, body: Template) -> Template:
    if opener == "(":
        return body
    if opener == "[":
        return (Choice((body, ())),)
    if opener.startswith("<@"):
        return (About(frozenset(opener[2:].split(",")), body),)
    if opener.startswith("<"):
        return (Call(opener[1:], body),)
    intent, equals, value = opener[1:].partition("=")
    return (Label(Intent(intent), value.replace("_", " ") if equals else None, body),)


def sections(pattern: str) -> Iterator[tuple[str, list[str]]]:
    """The heading and lines of each section of the matching data files. `--` starts a comment."""
    for path in sorted(Path(__file__).parent.glob(pattern)):
        for section in f"\n{path.read_text(encoding='utf-8')}".split("\n== ")[1:]:
            heading, *lines = section.splitlines()
            yield heading, [line for line in lines if line and not line.startswith("--")]


@cache
def frames() -> dict[str, Template]:
    """The rules of `frames/`, by name."""
    options: dict[str, list[Template]] = {}
    for name, lines in sections("frames/*.txt"):
        for weight, text in (_WEIGHT.findall(line)[0] for line in lines):
            options.setdefault(name, []).extend([parse(text)] * int(weight or 1))
    return {name: (Choice(tuple(found)),) for name, found in options.items()}
