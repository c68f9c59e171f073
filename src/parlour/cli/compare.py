"""parlour compare"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.errors import InputError, malformed
from parlour.files import write_text
from parlour.runs import compare, export
from parlour.runs.folder import Run

from .common.terminal import Json, answer, parse


@dataclass(frozen=True)
class Compare:
    """Set runs side by side. Those that differ only in their seed make one row."""

    runs: Positional[list[Path]]
    """Runs, or folders that hold them."""
    plot: Path | None = None
    """Draw the learning curves in this .png, .svg or .pdf file."""
    markdown: Path | None = None
    """Write the tables to this file."""
    csv: Path | None = None
    """Write the figures to this file."""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Compare, "compare", arguments)
    if not args.runs:
        raise InputError("name the runs to compare")
    found = [sorted(config.parent for config in _configs(path)) or [path] for path in args.runs]
    runs = [Run(folder) for folders in found for folder in folders]
    publish(compare.group(runs), args)


def _configs(path: Path) -> list[Path]:
    """A run's own config, or those of the runs inside; an expert's encoder has a namesake."""
    if (path / "config.json").exists():
        return [path / "config.json"]
    folders = (child for child in path.glob("[!.]*") if child.is_dir())
    return [config for folder in folders for config in _configs(folder)]


def publish(rows: list[compare.Row], args: Compare, **also: Any) -> None:
    """Print the rows' tables, and write the files that the flags ask for."""
    summaries = [compare.summary(row) for row in rows]
    with malformed("the config, result or metrics of a run were altered"):
        tables = compare.sections(summaries)
    for path in filter(None, (args.markdown, args.csv)):
        path.parent.mkdir(parents=True, exist_ok=True)
    if args.plot:
        _plot(rows, args.plot)
    if args.markdown:
        write_text(args.markdown, export.as_markdown(tables))
    if args.csv:
        write_text(args.csv, export.as_csv(summaries))
    answer(args.json, {"rows": summaries, **also}, lambda: tables)


def _plot(rows: list[compare.Row], path: Path) -> None:
    from parlour.runs.plots import compared_curves, compared_validations, save_plot

    if not (curves := {row.label: row.histories for row in rows if row.histories}):
        raise InputError("--plot draws learning curves, and these runs have none")
    policies = {label: own for label, own in curves.items() if "frames" in own[0][0]}
    save_plot(compared_curves(policies) if policies else compared_validations(curves), path)
