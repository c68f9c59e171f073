"""Runs side by side. Those that differ only in their seed make one row."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from parlour.errors import InputError, malformed

from . import measures
from .folder import Run
from .intervals import over_seeds
from .report import Section

GOOD = 0.9  # sample efficiency is the frames used by the first validation at this success
_SCORED_ON = ("world", "env_version", "users", "judge")
_INCIDENTAL = ("seed", "threads", "checkpoint_seconds")


@dataclass
class Row:
    """The runs, or the experts, that share a line of the table."""

    label: str
    scores: list[dict[str, Any]]  # one for each seed
    runs: list[Run] = field(default_factory=list)
    histories: list[list[dict[str, Any]]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    @property
    def measure(self) -> str:
        """The score that the row is compared by."""
        return measure_of(self.scores[0])


def measure_of(scores: dict[str, Any]) -> str:
    """The key of the score that runs are compared by."""
    return scores.get("measure") or ("success" if "success" in scores else "accuracy")


def rows_of(label: str, runs: list[Run]) -> list[Row]:
    """The runs' row, after their expert's before and after RoFL where that was used."""
    results: list[dict[str, Any]] = []
    for run in runs:
        if run.result is None:
            raise InputError(f"{run.folder} is unfinished; `parlour resume {run.folder}` ends it")
        results.append(run.result)
    with _naming(runs):
        row = Row(label, [result["eval"] for result in results], runs)
        row.seconds = [result["seconds"] for result in results if "seconds" in result]
        if row.measure != "accuracy" or "measure" in row.scores[0]:  # an expert has no validation
            row.histories = [history for history in map(Run.read_metrics, runs) if history]
        if not all("after" in result.get("expert", {}) for result in results):
            return [row]
        alone = [
            Row(f"{label}: its expert alone, {when} RoFL", [r["expert"][when] for r in results])
            for when in ("before", "after")
        ]
    return [*alone, row]


def _naming(runs: Iterable[Run]) -> AbstractContextManager[None]:
    folders = ", ".join(str(run.folder) for run in runs)
    return malformed(f"{folders}: its config, result or metrics were altered")


def group(runs: list[Run]) -> list[Row]:
    """A row for each set of runs that differ only in their seed."""
    groups: dict[str, dict[Any, Run]] = {}
    for run in runs:
        with _naming([run]):
            settings = run.config.get("settings", {})
            alike = {key: value for key, value in settings.items() if key not in _INCIDENTAL}
            scores = (run.result or {}).get("eval", {})
            alike |= {f"scored {key}": scores.get(key) for key in _SCORED_ON}
            key = json.dumps(run.config | {"settings": alike}, sort_keys=True)
            # A seed run twice is still one sample.
            groups.setdefault(key, {}).setdefault(settings.get("seed"), run)
    members = [list(seeds.values()) for seeds in groups.values()]
    labels = [_label(runs) for runs in members]
    clashes = Counter(labels)
    return [
        row
        for label, runs in zip(labels, members, strict=True)
        for row in rows_of(str(runs[0].folder) if clashes[label] > 1 or not label else label, runs)
    ]


def _label(runs: list[Run]) -> str:
    folders = [run.folder.resolve() for run in runs]
    names = [f.parent.name if re.fullmatch(r"seed-\d+", f.name) else f.name for f in folders]
    return names[0] if len(set(names)) == 1 else re.sub(r"[-_ ]*(seed|s)?[-_]?\d+$", "", names[0])


def summary(row: Row) -> dict[str, Any]:
    """The row's figures: means over its seeds, and an interval."""
    with _naming(row.runs):
        return _summary(row)


def _summary(row: Row) -> dict[str, Any]:
    if "measure" in row.scores[0]:
        seconds = fmean(row.seconds) if row.seconds else None
        return {"label": row.label, **measures.over_seeds(row.scores), "seconds": seconds}

    def mean(key: str) -> float:
        return fmean(scores[key] for scores in row.scores)

    rates, sizes = ([scores[key] for scores in row.scores] for key in (row.measure, "n"))
    others = (
        ("turns", "reward") if row.measure == "success" else ("loss", "f1", "precision", "recall")
    )
    facts = {"label": row.label, "seeds": len(rates), "n": min(sizes), row.measure: fmean(rates)}
    facts |= {f"{row.measure}_ci95": over_seeds(rates, sizes), "by_seed": rates}
    facts |= {key: mean(key) for key in others if key in row.scores[0]}
    facts["seconds"] = fmean(row.seconds) if row.seconds else None
    if row.measure == "success":
        parts = [scores["by_domain"] for scores in row.scores]
        names = dict.fromkeys(name for part in parts for name in part)
        facts["by_domain"] = {n: fmean(p[n]["success"] for p in parts if n in p) for n in names}
        facts["frames_to_good"] = [_frames_to_good(history) for history in row.histories]
        facts |= {key: row.scores[0].get(key) for key in _SCORED_ON}
    return facts


def _frames_to_good(history: list[dict[str, Any]]) -> int | None:
    return next((p["frames"] + p["shown"] for p in history if p["success"] >= GOOD), None)


def sections(summaries: list[dict[str, Any]]) -> list[Section]:
    """The tables: policies, then classifiers, then all others."""
    policies = [facts for facts in summaries if "by_domain" in facts]
    classifiers = [facts for facts in summaries if "accuracy" in facts]
    return [
        *(_policy_sections(policies) if policies else []),
        *_classifier_section(classifiers),
        *measures.compared([facts for facts in summaries if "measure" in facts]),
    ]


def _opening(facts: dict[str, Any], measure: str) -> list[str]:
    low, high = facts[f"{measure}_ci95"]
    sample = f"{facts['seeds']} x {facts['n']:,}"
    return [facts["label"], sample, f"{facts[measure]:.3f}", f"{low:.3f} to {high:.3f}"]


def _seconds(facts: dict[str, Any]) -> str:
    return "" if facts["seconds"] is None else f"{facts['seconds']:,.0f}"


def _efficiency(frames: list[int | None]) -> str:
    reached = [count for count in frames if count is not None]
    if not reached:
        return "never" if frames else ""
    some = f" ({len(reached)} of {len(frames)})" if len(reached) < len(frames) else ""
    return f"{fmean(reached) / 1000:,.0f}k{some}"


def _setting(facts: dict[str, Any], varying: set[str]) -> str:
    """A setting that is off goes unnamed, as in the runs from before it existed."""
    if facts["judge"]:
        return f"inside {facts['judge']}"
    users = [
        f"{name} {value}" for name, value in facts["users"].items() if value and name in varying
    ]
    return ", ".join([str(facts["world"]), f"environment version {facts['env_version']}", *users])


def _policy_sections(rows: list[dict[str, Any]]) -> list[Section]:
    users = [facts["users"] for facts in rows if not facts["judge"]]
    varying = {
        name for own in users for name in own if any(u.get(name) != own[name] for u in users)
    }
    varying |= {name for name in ("noise", "text") if any(u.get(name) for u in users)}
    header = ["run", "seeds x n", "success", "95% interval", "turns", "reward"]
    header += [f"frames to {GOOD}", "seconds"]
    tables = []
    # Scores from different worlds, versions or users do not compare, so each gets its own table.
    for setting in dict.fromkeys(_setting(facts, varying) for facts in rows):
        alike = [facts for facts in rows if _setting(facts, varying) == setting]
        cells = [
            [
                *_opening(f, "success"),
                f"{f['turns']:.2f}",
                f"{f['reward']:.1f}" if "reward" in f else "",
                _efficiency(f["frames_to_good"]),
                _seconds(f),
            ]
            for f in alike
        ]
        domains = list(dict.fromkeys(name for facts in alike for name in facts["by_domain"]))
        by_domain = [
            [
                f["label"],
                *(f"{f['by_domain'][d]:.3f}" if d in f["by_domain"] else "" for d in domains),
            ]
            for f in alike
        ]
        tables.append(Section(f"Success: {setting}", header, cells))
        tables.append(Section(f"By domain: {setting}", ("run", *domains), by_domain))
    return tables


def _classifier_section(rows: list[dict[str, Any]]) -> list[Section]:
    keys = ("loss", "f1", "precision", "recall")
    cells = [[*_opening(f, "accuracy"), *(f"{f[k]:.3f}" for k in keys), _seconds(f)] for f in rows]
    header = ("run", "seeds x n", "accuracy", "95% interval", *keys, "seconds")
    return [Section("Classifiers", header, cells)] if rows else []
