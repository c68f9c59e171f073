"""Learning curves."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from parlour.errors import InputError
from parlour.files import replacing

FORMATS = ("png", "svg", "pdf")
History = list[dict[str, Any]]
INK = "#1f6f8b"
SHADE = "#f0ece3"
_COMMON = ("updates", "epoch", "loss", "epsilon", "n", "seconds")  # to all sequence tasks


def panelled(
    columns: int, rows: int = 1, size: tuple[float, float] = (8, 2.8)
) -> tuple[Figure, Any]:
    """A figure in the reports' style, and its panels row by row."""
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False).flatten()
    for axes in panels:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def save_plot(figure: Figure, path: Path) -> None:
    """Write the figure, in the format that the path's suffix names."""
    if (kind := path.suffix.lower().lstrip(".")) not in FORMATS:
        raise InputError(f"{path}: --plot writes {', '.join(FORMATS)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        figure.savefig(draft, format=kind, dpi=110)


def _column(history: History, key: str) -> Any:
    return np.array([point[key] for point in history])


def loss_curve(history: History) -> Figure:
    """The training loss alone."""
    figure, (axes,) = panelled(1)
    axes.plot(_column(history, "updates"), _column(history, "loss"), ".-", color=INK)
    axes.set(xlabel="updates", ylabel="training loss")
    return figure


def learning_curves(history: History) -> Figure:
    """A policy's validation success and reward, with its pre-training shaded."""
    figure, (success, reward) = panelled(2)
    updates = _column(history, "updates")
    imitating = updates[_column(history, "frames") == 0].max()
    for axes, key in ((success, "success"), (reward, "reward")):
        axes.plot(updates, _column(history, key), ".-", color=INK)
        if imitating:
            axes.axvspan(0, imitating, color=SHADE, zorder=0, label="imitating")
        axes.set(xlabel="updates", ylabel=f"validation {key}")
    low, high = _column(history, "success_ci95").T
    success.fill_between(updates, low, high, color=INK, alpha=0.2, lw=0, label="95% interval")
    success.set_ylim(-0.02, 1.02)
    success.legend(frameon=False, loc="lower right")
    return figure


def compared_curves(groups: dict[str, list[History]]) -> Figure:
    """A panel for each group, with the others in grey behind it. Bands span the seeds."""
    columns = min(4, len(groups))
    rows = -(-len(groups) // columns)
    figure, panels = panelled(columns, rows, (max(5, 3.2 * columns), 0.6 + 2.1 * rows))
    curves = {label: _over_seeds(histories) for label, histories in groups.items()}
    for axes, (label, (frames, seeds)) in zip(panels, curves.items(), strict=False):
        for other_frames, others in curves.values():
            axes.plot(other_frames, others.mean(axis=0), color="#d9dcdf", lw=0.8)
        axes.fill_between(frames, seeds.min(axis=0), seeds.max(axis=0), color=INK, alpha=0.25, lw=0)
        axes.plot(frames, seeds.mean(axis=0), color=INK)
        axes.plot(frames[-1], seeds.mean(axis=0)[-1], "o", color=INK, ms=4)
        axes.set_title(label, fontsize=9, loc="left", parse_math=False)
        axes.set_ylim(-0.02, 1.04)
    for axes in panels[len(groups) :]:
        axes.set_visible(False)
    figure.supxlabel("frames, demonstrations included", fontsize=10)
    figure.supylabel("validation success", fontsize=10)
    return figure


def frames_used(history: History) -> Any:
    """The frames shown and played by each point."""
    return _column(history, "frames") + _column(history, "shown")


def _over_seeds(histories: list[History]) -> tuple[Any, Any]:
    """Imitation uses no frames, so each curve starts where its imitation ends."""
    played = [h[max(i for i, point in enumerate(h) if not point["frames"]) :] for h in histories]
    frames = frames_used(played[0])
    return frames, np.array(
        [np.interp(frames, frames_used(h), _column(h, "success")) for h in played]
    )


def validation_curves(history: History, measure: str) -> Figure:
    """The validation score, the training loss and, under scheduled sampling, epsilon."""
    labels = {measure: f"validation {measure}", "loss": "training loss", "epsilon": "epsilon"}
    keys = [key for key in labels if key in history[0]]
    figure, panels = panelled(len(keys), size=(8, 2.4))
    for axes, key in zip(panels, keys, strict=True):
        axes.plot(_column(history, "updates"), _column(history, key), ".-", color=INK)
        axes.set(xlabel="updates", ylabel=labels[key].replace("_", " "))
        if key == "epsilon":
            axes.set_ylim(-0.04, 1.04)
    return figure


def stage_curves(histories: dict[str, History]) -> Figure:
    """A panel for each stage's validation score."""
    figure, panels = panelled(len(histories), size=(max(4, 2 * len(histories)), 2.2))
    for axes, (stage, history) in zip(panels, histories.items(), strict=True):
        key = _validated_by(history)
        axes.plot(_column(history, "updates"), _column(history, key), ".-", color=INK)
        axes.set(xlabel="updates", ylabel=f"validation {key}", title=stage)
    return figure


def compared_validations(groups: dict[str, list[History]]) -> Figure:
    """A panel for each measure, and in it a line for each group. Bands span the seeds."""
    measures = {label: _validated_by(histories[0]) for label, histories in groups.items()}
    kinds = list(dict.fromkeys(measures.values()))
    figure, panels = panelled(len(kinds), size=(max(6, 4.2 * len(kinds)), 4.4))
    for label, histories in groups.items():
        key = measures[label]
        axes = panels[kinds.index(key)]
        unit = "epoch" if "epoch" in histories[0][0] else "updates"
        x = _column(histories[0], unit)
        seeds = np.array([np.interp(x, _column(h, unit), _column(h, key)) for h in histories])
        (line,) = axes.plot(x, seeds.mean(axis=0), label=label.replace("$", r"\$"))
        axes.fill_between(x, seeds.min(0), seeds.max(0), color=line.get_color(), alpha=0.15, lw=0)
        axes.set_xlabel("epochs" if unit == "epoch" else unit)
        axes.set_ylabel(f"validation {key.replace('_', ' ')}")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(0, -0.18))
    return figure


def _validated_by(history: History) -> str:
    return next(key for key in history[0] if key not in _COMMON)
