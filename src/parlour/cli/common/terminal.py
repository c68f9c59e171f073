"""What the commands share: parsing flags, and printing for people or for programs."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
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

errors = Console(stderr=True, markup=False, highlight=False, emoji=False)


def log(line: str) -> None:
    """Print one line on stderr, never broken, so that it can be searched for."""
    errors.print(_inert(line), soft_wrap=True)


def say(line: str) -> None:
    """Print one line on stdout at once."""
    print(_inert(line).plain, flush=True)


def typed_lines() -> Iterator[str]:
    """Yield what a person types, until /quit or the end of input."""
    prompt = ""
    if sys.stdin.isatty():
        prompt = "you> "
        with suppress(ImportError):
            import readline  # noqa: F401  (line editing, where the system has it)
    with suppress(EOFError):
        while (line := input(prompt).strip()) != "/quit":
            if line:
                yield line


@contextmanager
def saving(path: Path | None) -> Iterator[Callable[[Any], object] | None]:
    """Yield a function that writes a record to a new JSON Lines file, or None without a path."""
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
    """Parse flags into a dataclass. With `prefixes`, a group's flags begin with its name."""
    config: list[Any] = [tyro.conf.FlagCreatePairsOff]
    if not prefixes:
        config.append(tyro.conf.OmitArgPrefixes)
    parsed = tyro.cli(
        kind,
        prog=f"parlour {command}",
        args=arguments,
        default=tyro.MISSING_NONPROP if default is None else default,
        config=tuple(config),
    )
    if device := getattr(parsed, "device", ""):
        os.environ["PARLOUR_DEVICE"] = device  # where a study's jobs find it too
        is_elsewhere = bool(getattr(parsed, "ray", ""))  # a cluster's GPUs are not this machine's
        if device != "cpu" and not is_elsewhere:
            from parlour.nets.device import chosen_device  # it loads torch

            chosen_device()  # refuse it before any work
    return parsed


@contextmanager
def working(what: str) -> Iterator[None]:
    """Show a spinner during work that may have to compile the simulator."""
    status = f"{what} (the first command on a machine compiles for up to half a minute)"
    with errors.status(Text(status)):
        yield


def answer(as_json: bool, result: dict[str, Any], sections: Callable[[], list[Section]]) -> None:
    """Print a command's result: as one JSON object, or as tables for people."""
    if as_json:
        print(json.dumps(result))
        return
    for section in sections():
        show(section, Console(markup=False, highlight=False, emoji=False))


def show(section: Section, console: Console) -> None:
    """Print a titled table."""
    console.print(_inert(section.title), style="bold cyan")
    for part in _side_by_side(section, console.width):
        console.print(_table(part), "")


def _side_by_side(section: Section, width: int) -> Iterator[Section]:
    """Cut a wide table between its columns. Each part repeats the first column."""
    if len(section.header) <= MAX_COLUMNS:
        yield section
        return
    columns = [*zip(section.header, *section.rows, strict=True)]
    widths = [2 + max(map(len, column)) for column in columns]
    room = width - min(widths[0], width // 2)
    parts = [[1]]
    for place in range(2, len(columns)):
        if sum(widths[parts[-1][0] : place + 1]) > room:
            parts.append([])
        parts[-1].append(place)
    for part in parts:
        header, *rows = zip(columns[0], *(columns[place] for place in part), strict=True)
        yield Section(section.title, header, rows)


def _table(section: Section) -> Table:
    table = Table(box=None, show_header=bool(section.header), pad_edge=False)
    for name in section.header or ("", ""):
        table.add_column(_inert(name), overflow="fold")
    if not section.header:
        table.columns[0].style = "dim"
        table.columns[0].no_wrap = True
    for row in section.rows:
        table.add_row(*map(_inert, row))
    return table


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Yield a function that moves a bar on a terminal, and elsewhere logs each tenth."""
    columns = (BarColumn(20), TextColumn("{task.description}", markup=False), TimeRemainingColumn())
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task = bar.add_task("starting", total=1)
    tenths: set[int] = set()

    def update(share: float, text: str) -> None:
        bar.update(task, completed=share, description=text)
        if bar.disable and int(10 * share) not in tenths:
            tenths.add(int(10 * share))
            log(f"{share:4.0%} {text}")

    with bar:
        yield update


def _inert(text: str) -> Text:
    return Text(printable(text))
