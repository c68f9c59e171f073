"""The scores of a model that writes sequences or plays a game, as people read them."""

from statistics import fmean
from typing import Any

from .intervals import student
from .report import Section

LOWER_IS_BETTER = ("frame_error", "perplexity", "loss")
_IN_TITLE = ("measure", "n", "data", "decoder")


def figure(value: float) -> str:
    """A number with about as many digits as its size deserves."""
    if abs(value) < 2:
        return f"{value:.3f}"
    return f"{value:.2f}" if abs(value) < 10 else f"{value:,.1f}"


def summarise(scores: dict[str, Any], samples: list[dict[str, Any]]) -> list[Section]:
    """The scores with their intervals, any tables among them, and the samples."""
    rows = []
    for key, value in scores.items():
        if isinstance(value, str | int) and key not in _IN_TITLE:
            rows.append((key.replace("_", " "), _cell(value)))
        elif isinstance(value, float):
            low, high = scores.get(f"{key}_ci95", (None, None))
            interval = "" if low is None else f"  (95%: {figure(low)} to {figure(high)})"
            rows.append((key.replace("_", " "), figure(value) + interval))
    title = f"{scores['n']:,} held-out examples ({scores['data']})"
    title += f", decoder {scores['decoder']}" if "decoder" in scores else ""
    sections = [Section(title, (), rows), *tables_in(scores)]
    shown = [(key, _cell(value)) for sample in samples for key, value in sample.items()]
    return [*sections, Section("The first few", (), shown)] if shown else sections


def tables_in(facts: dict[str, Any]) -> list[Section]:
    """One for each value that maps the names of rows to their cells."""
    sections = []
    for key, parts in facts.items():
        if isinstance(parts, dict) and parts:
            columns = list(next(iter(parts.values())))
            cells = [[name, *(_cell(part[c]) for c in columns)] for name, part in parts.items()]
            header = [
                "95% interval" if c.endswith("_ci95") else c.replace("_", " ") for c in columns
            ]
            sections.append(Section(key.replace("_", " ").capitalize(), ["", *header], cells))
    return sections


def over_seeds(scores: list[dict[str, Any]]) -> dict[str, Any]:
    """The interval is Student's over the seeds, widened to cover a run's own over its examples."""
    first = scores[0]
    measure = scores[0]["measure"]
    facts = {key: first[key] for key in ("measure", "data", "decoder")}
    facts |= {"seeds": len(scores), "n": min(own["n"] for own in scores)}
    shared = (key for key in first if all(isinstance(own.get(key), float) for own in scores))
    facts |= {key: fmean(own[key] for own in scores) for key in shared}
    by_seed = [own[measure] for own in scores]
    low, high = student(by_seed)
    own_low, own_high = (fmean(own[f"{measure}_ci95"][end] for own in scores) for end in (0, 1))
    interval = max(0.0, min(low, own_low)), max(high, own_high)
    return facts | {f"{measure}_ci95": interval, "by_seed": by_seed}


def compared(summaries: list[dict[str, Any]]) -> list[Section]:
    """Scores of different tasks or data do not compare, so each gets its own table."""
    tables = []
    for measure, data in dict.fromkeys((facts["measure"], facts["data"]) for facts in summaries):
        alike = [f for f in summaries if (f["measure"], f["data"]) == (measure, data)]
        floats = (key for f in alike for key, value in f.items() if isinstance(value, float))
        others = [key for key in dict.fromkeys(floats) if key != measure]
        rows = [
            [
                f["label"],
                f"{f['seeds']} x {f['n']:,}",
                figure(f[measure]),
                " to ".join(map(figure, f[f"{measure}_ci95"])),
                *("" if f.get(key) is None else figure(f[key]) for key in others),
            ]
            for f in alike
        ]
        header = ["run", "seeds x n", measure, "95% interval", *others]
        title = f"{measure} on {data}".replace("_", " ", measure.count("_"))
        tables.append(Section(title, [name.replace("_", " ") for name in header], rows))
    return tables


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return figure(value)
    if isinstance(value, list) and value and isinstance(value[0], float):
        return " to ".join(map(figure, value))
    return " / ".join(value) if isinstance(value, list) else str(value)
