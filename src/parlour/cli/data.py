"""`parlour data`: summarise a corpus, download one, or script games."""

from dataclasses import dataclass, replace
from pathlib import Path

from tyro.conf import Positional

from parlour.corpora.dialogues.public import download
from parlour.corpora.summary import Summary, of_dialogues, summarise
from parlour.errors import InputError, require_within, unknown
from parlour.files import new_folder
from parlour.runs.measures import tables_in
from parlour.runs.report import Section

from .common.terminal import Json, answer, errors, log, parse

USAGE = """\
usage: parlour data show PATH [--plot FILE]
       parlour data get NAME [--out FOLDER]
       parlour data script COCO... --out FOLDER"""


@dataclass(frozen=True)
class DataShow:
    """Recognise a corpus and summarise it."""

    path: Positional[Path]
    """A file or folder, as downloaded."""
    plot: Path | None = None
    """Draw the analyses of GuessWhat?! games in this .png, .svg or .pdf file."""
    json: Json = False


@dataclass(frozen=True)
class DataGet:
    """Download a public corpus."""

    name: Positional[str]
    """multiwoz, taskmaster, personachat, sgd, scripts, camrest, woz or kvret."""
    out: Path | None = None
    """A new folder; data/NAME if left out."""
    mirror: str | None = None
    """The address of a folder that has the same files under the same names."""
    json: Json = False


@dataclass(frozen=True)
class DataScript:
    """Have scripted players write GuessWhat?! games in the official format."""

    paths: Positional[list[Path]]
    """COCO's files of boxes; drawn scenes if left out."""
    out: Path
    """A new folder, for a file of games for each split."""
    games_per_scene: int = 6
    """Games in each scene."""
    json: Json = False


def main(arguments: list[str]) -> None:
    """Run one of the three verbs."""
    verb, *flags = arguments or ["--help"]
    if verb in ("-h", "--help"):
        print(USAGE)
    elif verb == "show":
        _show(parse(DataShow, "data show", flags))
    elif verb == "get":
        _get(parse(DataGet, "data get", flags))
    elif verb == "script":
        _script(parse(DataScript, "data script", flags))
    else:
        raise InputError(unknown("data command", verb, ["show", "get", "script"]))


def _show(args: DataShow) -> None:
    with errors.status("Reading"):
        summary = summarise(args.path)
    if args.plot:
        _plot(summary, args.path, args.plot)
    _describe(summary, args.path, args.json)


def _get(args: DataGet) -> None:
    folder = args.out or Path("data", args.name)
    with errors.status("Downloading"):
        corpus = download(args.name, folder, args.mirror)
    _describe(of_dialogues(corpus), folder, args.json)


def _script(args: DataScript) -> None:
    require_within(args, 1, 100, "games_per_scene")
    with new_folder(args.out) as draft, errors.status("Playing"):
        from parlour.tasks.guesswhat.corpus import write_scripted

        write_scripted(args.paths, args.games_per_scene, draft)
        summary = summarise(draft)
    _describe(replace(summary, tables={}), args.out, args.json)


def _plot(summary: Summary, path: Path, plot: Path) -> None:
    from parlour.corpora.guesswhat.plots import game_plots
    from parlour.runs.plots import save_plot

    if not summary.tables:
        raise InputError(f"{path}: --plot draws GuessWhat?! games, and this is {summary.format}")
    players = " and ".join(summary.counts["players"])
    save_plot(game_plots(summary.tables, f"{summary.records:,} {players} games"), plot)


def _describe(summary: Summary, path: Path, as_json: bool) -> None:
    for note in summary.notes:
        log(note)
    facts = {"path": str(path), "format": summary.format, "records": summary.records}
    rows = [("format", summary.format), (summary.unit, f"{summary.records:,}")]
    for name, count in summary.counts.items():
        rows.append((name.replace("_", " "), _counted(count)))
    opening = Section("It opens", (), summary.opening)
    sections = [Section(str(path), (), rows), *tables_in(summary.tables), opening]
    answer(as_json, facts | summary.counts | summary.tables, lambda: sections)


def _counted(count: int | dict[str, int]) -> str:
    if isinstance(count, dict):
        return ", ".join(f"{name} {part:,}" for name, part in count.items())
    return f"{count:,}"
