"""The scores of a model that writes sequences, as people read them."""

from typing import Any

from .report import Section

LOWER_IS_BETTER = ("frame_error", "perplexity")


def figure(value: float) -> str:
    return f"{value:.3f}" if abs(value) < 2 else f"{value:,.1f}"


def summarise(scores: dict[str, Any], samples: list[dict[str, Any]]) -> list[Section]:
    rows = []
    for key, value in scores.items():
        if isinstance(value, float):
            low, high = scores.get(f"{key}_ci95", (None, None))
            interval = "" if low is None else f"  (95%: {figure(low)} to {figure(high)})"
            rows.append((key.replace("_", " "), figure(value) + interval))
    title = f"{scores['n']:,} held-out examples ({scores['data']}), decoder {scores['decoder']}"
    sections = [Section(title, (), rows)]
    for key, parts in scores.items():
        if isinstance(parts, dict) and parts:
            columns = list(next(iter(parts.values())))
            cells = [[name, *(_cell(part[c]) for c in columns)] for name, part in parts.items()]
            header = [name.replace("_", " ") for name in ("", *columns)]
            sections.append(Section(key.replace("_", " ").capitalize(), header, cells))
    shown = [(key, _cell(value)) for sample in samples for key, value in sample.items()]
    return [*sections, Section("The first few", (), shown)]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return figure(value)
    return " / ".join(value) if isinstance(value, list) else str(value)
