"""The analyses of a set of games, drawn."""

import re

import numpy as np
from matplotlib.figure import Figure

from parlour.runs.plots import INK, panelled

from .analysis import CELLS, Table
from .games import ANSWERS


def game_plots(tables: dict[str, Table], title: str) -> Figure:
    """Draw each of the six tables in a panel."""
    figure, (asked, count, size, place, answers, words) = panelled(3, 2, (12, 7))
    figure.suptitle(title, parse_math=False)

    def column(name: str, key: str) -> tuple[list[int], np.ndarray]:
        keys = [int(re.sub(r"\D", "", label)) for label in tables[name]]
        return keys, np.array([row[key] for row in tables[name].values()])

    asked.plot(*column("questions_by_objects", "questions"), ".-", color=INK)
    asked.set(xlabel="objects", ylabel="questions", ylim=0)
    for axes, name in ((count, "success_by_objects"), (size, "success_by_area")):
        keys, intervals = column(name, "success_ci95")
        axes.plot(*column(name, "success"), ".-", color=INK)
        axes.fill_between(keys, *intervals.reshape(-1, 2).T, color=INK, alpha=0.2, lw=0)
        axes.set(xlabel="objects", ylabel="success, with its 95% interval")
    size.set(xscale="log", xlabel="the target's area in pixels, at least")
    for axes in (asked, count, answers):
        axes.locator_params("x", integer=True)

    grid = np.full((CELLS, CELLS), np.nan)
    for cell, success in zip(*column("success_by_position", "success"), strict=True):
        grid[cell // 10 - 1, cell % 10 - 1] = success
    figure.colorbar(place.imshow(grid, cmap="YlGnBu", vmax=1), label="success")
    place.set(xticks=[], yticks=[], xlabel="where the target's centre lies")

    for answer in ANSWERS:
        answers.plot(*column("answers_by_turn", answer), ".-", label=answer)
    answers.set(xlabel="turn", ylabel="share of answers", ylim=(0, 1))
    answers.legend(frameon=False)
    rows = tables["words_by_turn"]
    bars = words.barh([*rows], [row["length"] for row in rows.values()], color="#cfe3ea")
    for bar, row in zip(bars, rows.values(), strict=True):
        label = " " + ", ".join(word[:12] for word in row["commonest"])
        words.text(0, bar.get_center()[1], label, va="center", fontsize=8, parse_math=False)
    words.set(xlabel="words in a question, and the commonest", ylabel="turn")
    words.invert_yaxis()
    return figure
