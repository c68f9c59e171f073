"""A comparison as Markdown or CSV, in which a label stays text."""

import csv
import io
import re
from statistics import fmean
from typing import Any

from parlour.files import spreadsheet_text

from .compare import GOOD, measure_of
from .report import Section


def as_markdown(tables: list[Section]) -> str:
    """Each table under its title, with any markup in its cells escaped."""

    def inert(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(text.split()))

    def line(cells: Any) -> str:
        return "| " + " | ".join(map(inert, cells)) + " |\n"

    return "\n".join(
        f"### {inert(table.title)}\n\n{line(table.header)}{'|---' * len(table.header)}|\n"
        + "".join(map(line, table.rows))
        for table in tables
    )


def as_csv(summaries: list[dict[str, Any]]) -> str:
    """A row for each summary, with plain numbers."""
    rows = []
    for facts in summaries:
        row = {key: value for key, value in facts.items() if isinstance(value, str | int | float)}
        row["low"], row["high"] = facts[f"{measure_of(facts)}_ci95"]
        if (frames := facts.get("frames_to_good")) and None not in frames:
            row[f"frames_to_{GOOD}"] = round(fmean(frames))
        row |= {"noise": facts["users"]["noise"]} if facts.get("users") else {}
        row |= {f"success {name}": rate for name, rate in facts.get("by_domain", {}).items()}
        rows.append({k: spreadsheet_text(v) if isinstance(v, str) else v for k, v in row.items()})
    text = io.StringIO()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
