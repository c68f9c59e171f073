"""What a run shows a person: tables for the terminal and the page, and the page itself."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from parlour.files import write_text


@dataclass(frozen=True)
class Section:
    title: str
    header: Sequence[str]  # empty for pairs of label and text
    rows: Sequence[Sequence[str]]


def write_report(
    path: Path, title: str, sections: list[Section], history: list[dict[str, Any]]
) -> None:
    import jinja2

    page = (files(__package__) / "report.html").read_text("utf-8")
    template = jinja2.Template(page, autoescape=True, trim_blocks=True)
    write_text(path, template.render(title=title, sections=sections, curve=_curves(history)))


def _curves(history: list[dict[str, Any]]) -> str:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    figure = Figure(figsize=(8, 2.8), layout="constrained")
    updates = [point["updates"] for point in history]
    pretraining = max(point["updates"] for point in history if point["frames"] == 0)
    success, reward = figure.subplots(1, 2)
    for axes, key in ((success, "success"), (reward, "reward")):
        axes.plot(updates, [point[key] for point in history], ".-", color="#1f6f8b")
        if pretraining:
            axes.axvspan(0, pretraining, color="#f0ece3", zorder=0, label="pre-training")
        axes.set(xlabel="updates", ylabel=f"validation {key}")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
    low, high = zip(*(point["success_ci95"] for point in history), strict=True)
    success.fill_between(updates, low, high, color="#1f6f8b", alpha=0.2, lw=0, label="95% interval")
    success.set_ylim(-0.02, 1.02)
    success.legend(frameon=False, loc="lower right")
    drawing = io.StringIO()
    figure.savefig(drawing, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Type"]))
    return drawing.getvalue()[drawing.getvalue().index("<svg") :]
