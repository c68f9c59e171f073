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
    title: str
    header: Sequence[str]  # empty for pairs of label and text
    rows: Sequence[Sequence[str]]


def write_report(path: Path, title: str, sections: list[Section], figure: "Figure") -> None:
    import jinja2

    drawing = io.StringIO()
    figure.savefig(drawing, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Type"]))
    curve = drawing.getvalue()[drawing.getvalue().index("<svg") :]
    page = (files(__package__) / "report.html").read_text("utf-8")
    template = jinja2.Template(page, autoescape=True, trim_blocks=True)
    write_text(path, template.render(title=title, sections=sections, curve=curve))
