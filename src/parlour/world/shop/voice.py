"""The owner's wording: a Jinja template for each kind of reply, under `[voice]` in `world.toml`.

Jinja's sandbox keeps a template from Python's insides, but not from looping for ever or filling the
memory. So a template may only put in values, choose between wordings and change a value's case.
"""

import logging
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from parlour.dialogue.acts import Notice
from parlour.errors import unknown
from parlour.world.spec import Spec

if TYPE_CHECKING:
    from jinja2 import Environment, nodes

MAX_TEMPLATE = 1_000  # characters
MAX_NAME = 60
NAME = "name"  # the one key of [voice] that is no template
COMMON = ("text", "name", "noun", "nouns")
_OF_A_SEARCH = ("count", "search")
KINDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["greeting", "help", "small_talk", "start_over", "welcome", "goodbye"], ()),
    "thanks": (),
    **dict.fromkeys(["anything_else", "terms", "clarify", "not_used", "ask", "refused"], ()),
    **dict.fromkeys(["offer", "answer"], ("row", *_OF_A_SEARCH)),
    **dict.fromkeys(["list", "figure", "comparison", "no_match"], _OF_A_SEARCH),
    "sold_out": ("row", "left"),
    "read_back": ("row", "order"),
    "booked": ("row", "order", "reference"),
    **dict.fromkeys(["read_back_cancel", "cancelled", "bookings"], ("order",)),
    "person": ("told",),
    **{notice.replace(" ", "_"): () for notice in Notice},
}
"""Each kind of reply, and the values that its template has beside the common ones."""
REQUIRED = {"read_back": "order", "read_back_cancel": "order", "booked": "reference"}
"""What a reply must state. The built-in `text` has it too."""
FILTERS = ("capitalize", "default", "lower", "title", "trim", "upper")
_ALLOWED = {
    *("Output", "TemplateData", "Name", "Const", "Getattr", "Getitem", "Filter"),
    *("If", "CondExpr", "Compare", "Operand", "And", "Or", "Not"),
}


class Voice:
    """A world's templates, compiled. Values are put into them as text, and are never run."""

    def __init__(self, spec: Spec) -> None:
        self.name = spec.voice.get(NAME, "")
        self._templates = {
            kind: _sandbox().from_string(source)
            for kind, source in spec.voice.items()
            if kind != NAME
        }

    def __contains__(self, kind: str) -> bool:
        return kind in self._templates

    def __call__(self, kind: str, values: Mapping[str, Any]) -> str:
        """The built-in `text` stands if the template fails, or leaves out what it must state."""
        from jinja2 import TemplateError

        try:
            text = self._templates[kind].render(values, name=self.name).strip()
        except (TemplateError, TypeError) as error:
            logging.getLogger("parlour").warning("voice.%s failed: %s", kind, type(error).__name__)
            return str(values["text"])
        is_whole = kind not in REQUIRED or values[REQUIRED[kind]].casefold() in text.casefold()
        return text if is_whole else str(values["text"])


@cache
def _sandbox() -> "Environment":
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    class CellsFirst(ImmutableSandboxedEnvironment):
        """A column may be called `items` or `values`, and nothing else has parts to show."""

        def getitem(self, obj: Any, argument: Any) -> Any:
            return obj.get(argument, "") if isinstance(obj, dict) else ""

        def getattr(self, obj: Any, attribute: str) -> Any:
            return self.getitem(obj, attribute)

    return CellsFirst()


def voice_problems(spec: Spec) -> Iterator[str]:
    """What is wrong with a world's `[voice]`, each with its place."""
    headers = [
        domain.slots[name].header or name
        for domain in spec.domains.values()
        for name in domain.columns
    ]
    for kind, source in spec.voice.items():
        limit = MAX_NAME if kind == NAME else MAX_TEMPLATE
        if kind not in (NAME, *KINDS):
            yield f"voice: {unknown('kind of reply', kind, [NAME, *KINDS])}"
        elif len(source) > limit:
            yield f"voice.{kind}: it has more than {limit:,} characters"
        elif kind != NAME:
            yield from (f"voice.{kind}: {own}" for own in _problems(kind, source, headers))


def _problems(kind: str, source: str, headers: list[str]) -> Iterator[str]:
    from jinja2 import TemplateSyntaxError, nodes

    try:
        parts = list(_sandbox().parse(source).find_all(nodes.Node))
        for part in parts:
            yield from _problems_of_part(part, [*COMMON, *KINDS[kind]], headers)
        _sandbox().from_string(source)
    except TemplateSyntaxError as error:
        yield f"line {error.lineno}: {error.message}"
        return
    except (RecursionError, SyntaxError):  # Python's own, of the compiled template
        yield "it is nested too deeply"
        return
    used = {part.name for part in parts if isinstance(part, nodes.Name)}
    if kind in REQUIRED and not used & {"text", REQUIRED[kind]}:
        yield f"it must state {{{{ {REQUIRED[kind]} }}}}, or the built-in {{{{ text }}}}"


def _problems_of_part(part: "nodes.Node", values: list[str], headers: list[str]) -> Iterator[str]:
    from jinja2 import nodes

    if type(part).__name__ not in _ALLOWED:
        yield "a template has only values, filters and `if`: no loops, calls or arithmetic"
    elif isinstance(part, nodes.Name) and part.name not in values:
        yield unknown("value", part.name, values)
    elif isinstance(part, nodes.Filter) and part.name not in FILTERS:
        yield unknown("filter", part.name, FILTERS)
    elif isinstance(part, nodes.Getattr | nodes.Getitem):
        header = part.attr if isinstance(part, nodes.Getattr) else getattr(part.arg, "value", "")
        if getattr(part.node, "name", "") != "row":
            yield 'only `row` has parts, as in row.price or row["unit price"]'
        elif header not in headers:
            yield unknown("column", header, headers)
