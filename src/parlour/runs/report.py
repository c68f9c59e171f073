"""What a run shows a person: tables for the terminal and the page, and the page itself."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from parlour.files import write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Section:
    """A titled table of text."""

    title: str
    header: Sequence[str]  # empty for pairs of label and text
    rows: Sequence[Sequence[str]]


def write_report(
    path: Path,
    title: str,
    sections: list[Section],
    figure: "Figure | None" = None,
    gallery: str = "",
) -> None:
    """`gallery` is markup that `rendered` made."""
    drawing = io.StringIO()
    if figure:
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Type"]))
    curve = drawing.getvalue()[drawing.getvalue().find("<svg") :]
    page = (files(__package__) / "report.html").read_text("utf-8")
    write_text(path, rendered(page, title=title, sections=sections, curve=curve, gallery=gallery))


def rendered(template: str, **values: object) -> str:
    """Fill in a Jinja template. Every value is escaped."""
    import jinja2

    return jinja2.Template(template, autoescape=True, trim_blocks=True).render(**values)
