"""parlour rate"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from parlour.errors import InputError, require_within, unknown
from parlour.runs.report import Section
from parlour.tasks.chat import rating

from .terminal import Json, answer, parse


@dataclass(frozen=True)
class New:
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
class Tally:
    """Count the choices on one or more filled-in copies of a sheet."""

    sheets: Positional[list[Path]]
    """The copies."""
    key: Path | None = None
    """The sheet's key; the one beside the first copy if left out."""
    json: Json = False


def main(arguments: list[str]) -> None:
    verb, *flags = arguments or ["--help"]
    if verb in ("-h", "--help"):
        print(
            "usage: parlour rate new FIRST SECOND --out SHEET\n       parlour rate tally SHEET..."
        )
    elif verb == "new":
        new = parse(New, "rate new", flags)
        require_within(new, 1, 10**6, "rows")
        rows = rating.write_sheet(new.first, new.second, new.out, new.rows)
        facts = {"sheet": str(new.out), "key": str(rating.key_of(new.out)), "rows": rows}
        answer(
            new.json, facts, lambda: [Section("Saved", (), [(k, str(v)) for k, v in facts.items()])]
        )
    elif verb == "tally":
        args = parse(Tally, "rate tally", flags)
        if not args.sheets:
            raise InputError("name the sheets to tally")
        result = rating.tally(args.sheets, args.key or rating.key_of(args.sheets[0]))
        answer(args.json, result, lambda: [_section(result)])
    else:
        raise InputError(unknown("rate command", verb, ["new", "tally"]))


def _section(result: dict[str, Any]) -> Section:
    counts = [*zip(result["systems"], result["wins"], strict=True)]
    rows = [
        (name, f"{n:,}") for name, n in [*counts, *((k, result[k]) for k in ("same", "unrated"))]
    ]
    if interval := result.get("first_preferred_ci95"):
        share = f"{result['first_preferred']:.3f}  (95%: {interval[0]:.3f} to {interval[1]:.3f})"
        rows.append(("the first's share of wins", share))
    return Section(f"Preferred, of {result['n']:,} rated prompts", (), rows)
