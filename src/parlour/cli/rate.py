"""parlour rate"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from parlour.errors import InputError, require_within, unknown
from parlour.runs.report import Section
from parlour.tasks.chat import rating

from .common.terminal import Json, answer, parse


@dataclass(frozen=True)
class NewSheet:
    """Write a sheet on which people choose between two systems without knowing which is which."""

    first: Positional[Path]
    """One system's replies, from `eval --save`."""
    second: Positional[Path]
    """The other's, to the same prompts."""
    out: Path
    """A new CSV file. Its key is written beside it; keep that from the raters."""
    rows: Annotated[int, arg(aliases=["-n"])] = 100
    """The most prompts."""
    json: Json = False


@dataclass(frozen=True)
class TallySheets:
    """Count the choices on one or more filled-in copies of a sheet."""

    sheets: Positional[list[Path]]
    """The copies."""
    key: Path | None = None
    """The sheet's key; the one beside the first copy if left out."""
    json: Json = False


def main(arguments: list[str]) -> None:
    verb, *flags = arguments or ["--help"]
    if verb in ("-h", "--help"):
        print("usage: parlour rate new FIRST SECOND --out SHEET")
        print("       parlour rate tally SHEET...")
    elif verb == "new":
        _new(parse(NewSheet, "rate new", flags))
    elif verb == "tally":
        _tally(parse(TallySheets, "rate tally", flags))
    else:
        raise InputError(unknown("rate command", verb, ["new", "tally"]))


def _new(args: NewSheet) -> None:
    require_within(args, 1, 10**6, "rows")
    rows = rating.write_sheet(args.first, args.second, args.out, args.rows)
    facts = {"sheet": str(args.out), "key": str(rating.key_of(args.out)), "rows": rows}
    saved = Section("Saved", (), [(name, str(value)) for name, value in facts.items()])
    answer(args.json, facts, lambda: [saved])


def _tally(args: TallySheets) -> None:
    if not args.sheets:
        raise InputError("name the sheets to tally")
    result = rating.tally(args.sheets, args.key or rating.key_of(args.sheets[0]))
    answer(args.json, result, lambda: [_section(result)])


def _section(result: dict[str, Any]) -> Section:
    counts = [*zip(result["systems"], result["wins"], strict=True)]
    counts += [(key, result[key]) for key in ("same", "unrated")]
    rows = [(name, f"{count:,}") for name, count in counts]
    if interval := result.get("first_preferred_ci95"):
        share = f"{result['first_preferred']:.3f}  (95%: {interval[0]:.3f} to {interval[1]:.3f})"
        rows.append(("the first's share of wins", share))
    return Section(f"Preferred, of {result['n']:,} rated prompts", (), rows)
