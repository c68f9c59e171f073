"""What the commands share: parsing flags, and printing for people or for programs."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar

import tyro
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from parlour.errors import printable
from parlour.files import replacing, require_absent, writing_lines
from parlour.runs.report import Section

Arguments = TypeVar("Arguments")
Json = Annotated[bool, tyro.conf.arg(help="Print one JSON object instead of tables.")]

Device = Annotated[
    str, tyro.conf.arg(help="auto, cpu, cuda or cuda:N. PARLOUR_DEVICE sets it too.")
]
MAX_COLUMNS = 6  # that are ever squeezed to fit the terminal
LEARNING = "Loading (the first time in a world, it learns that world's words for a quarter minute)"

errors = Console(stderr=True, markup=False, highlight=False, emoji=False)


def log(line: str) -> None:
    """One line on stderr, never broken, so that it can be searched for."""
    errors.print(_inert(line), soft_wrap=True)


def say(line: str) -> None:
    print(_inert(line).plain, flush=True)


def typed_lines() -> Iterator[str]:
    """What a person types, until /quit or the end of input."""
    if is_person := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (line editing, where the system has it)
    with suppress(EOFError):
        while (line := input("you> " if is_person else "").strip()) != "/quit":
            if line:
                yield line


@contextmanager
def saving(path: Path | None) -> Iterator[Callable[[Any], object] | None]:
    """Yields what writes a record to a new file of JSON Lines."""
    if path is None:
        yield None
        return
    require_absent(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, writing_lines(draft, path.suffix.lower() == ".gz") as file:
        yield lambda record: file.write(json.dumps(record) + "\n")
        require_absent(path)  # another process may have been quicker


def parse(
    kind: type[Arguments],
    command: str,
    arguments: list[str],
    default: Any = None,
    prefixes: bool = False,
) -> Arguments:
    """With `prefixes`, the flags of a group of settings begin with its name."""
    parsed = tyro.cli(
        kind,
        prog=f"parlour {command}",
        args=arguments,
        default=tyro.MISSING_NONPROP if default is None else default,
        config=(tyro.conf.FlagCreatePairsOff, *[tyro.conf.OmitArgPrefixes] * (not prefixes)),
    )
    if device := getattr(parsed, "device", ""):
        os.environ["PARLOUR_DEVICE"] = device  # where a study's jobs find it too
        if device != "cpu":
            resolve_name("parlour.nets.device:chosen_device")()  # refuse it before any work
    return parsed


@contextmanager
def working(what: str) -> Iterator[None]:
    with errors.status(
        Text(f"{what} (the first command on a machine compiles for most of a minute)")
    ):
        yield


def answer(as_json: bool, result: dict[str, Any], sections: Callable[[], list[Section]]) -> None:
    if as_json:
        print(json.dumps(result))
        return
    for section in sections():
        show(section, Console(markup=False, highlight=False, emoji=False))


def show(section: Section, console: Console) -> None:
    console.print(_inert(section.title), style="bold cyan")
    for part in _side_by_side(section, console.width):
        console.print(_table(part), "")


def _side_by_side(section: Section, width: int) -> Iterator[Section]:
    """A table of many figures is cut between its columns, and each part repeats the first."""
    if len(section.header) <= MAX_COLUMNS:
        yield section
        return
    columns = [*zip(section.header, *section.rows, strict=True)]
    widths = [2 + max(map(len, column)) for column in columns]
    parts = [[0]]
    for place in range(1, len(columns)):
        if (
            parts[-1][1:]
            and min(widths[0], width // 2) + sum(widths[parts[-1][1] : place + 1]) > width
        ):
            parts.append([0])
        parts[-1].append(place)
    for part in parts:
        header, *rows = zip(*(columns[place] for place in part), strict=True)
        yield Section(section.title, header, rows)


def _table(section: Section) -> Table:
    table = Table(box=None, show_header=bool(section.header), pad_edge=False)
    for name in section.header or ("", ""):
        table.add_column(_inert(name), overflow="fold")
    if not section.header:
        table.columns[0].style, table.columns[0].no_wrap = "dim", True
    for row in section.rows:
        table.add_row(*map(_inert, row))
    return table


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """A live bar on a terminal; elsewhere a line for each tenth of the work."""
    columns = (BarColumn(20), TextColumn("{task.description}", markup=False), TimeRemainingColumn())
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task, tenths = bar.add_task("starting", total=1), set[int]()

    def update(share: float, text: str) -> None:
        bar.update(task, completed=share, description=text)
        if bar.disable and int(10 * share) not in tenths:
            tenths.add(int(10 * share))
            log(f"{share:4.0%} {text}")

    with bar:
        yield update


def _inert(text: str) -> Text:
    return Text(printable(text))
