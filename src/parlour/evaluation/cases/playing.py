"""Play cases against an agent, through the calls that any program would make."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any

from parlour.errors import InputError
from parlour.runs.report import Section

from ..summary import rate_with_interval
from ..tally import success_rate
from .checks import FailedCheck, Observation, Row, failed_checks
from .meanings import failed_meaning
from .reading import Case, CaseSet

Miss = dict[str, Any]  # id, check, wanted, got, and the dialogue up to the turn that missed


def play_case(agent: Any, case: Case) -> Miss | None:
    """The first check that fails, if one does. An exception is a miss, so the rest still run."""
    said: list[str] = []
    row: Row = {}
    try:
        dialogue = agent.start(now=case.now)
        for turn in case.turns:
            said.append(turn.say)
            misreading = failed_meaning(agent, turn, dialogue)
            said.append(dialogue.say(turn.say))
            if misreading:
                return _miss(case, misreading, said)
            seen = _observe(dialogue, said[-1])
            for failure in failed_checks(turn, seen, row):
                return _miss(case, failure, said)
            row = seen.row
    except Exception as error:  # a stage of the pipeline may be the owner's own code
        return _miss(case, FailedCheck("error", "a reply", repr(error)), said)
    return None


def play_on_agent(agent: Any, cases: CaseSet) -> Iterator[Miss | None]:
    """Each case's outcome against one agent, whatever table the case names."""
    for case in cases.cases:
        yield play_case(agent, case)


def play_on_tables(load: Callable[..., Any], cases: CaseSet) -> Iterator[Miss | None]:
    """Each case's outcome against `load(table, **options)`, which is called once for each.

    A table that is refused makes its cases miss. If all are, the fault is likely in the flags, and
    the refusal is raised.
    """
    refusals: list[InputError] = []
    groups = cases.by_agent()
    for group in groups:
        try:
            agent = load(cases.tables[group[0].table], **group[0].options)
        except InputError as error:
            refusals.append(error)
            refusal = FailedCheck("error", f"an agent for {group[0].table}", str(error))
            yield from (_miss(case, refusal, []) for case in group)
        else:
            yield from (play_case(agent, case) for case in group)
    if len(refusals) == len(groups):
        raise refusals[0]


def score_cases(outcomes: Iterable[Miss | None]) -> dict[str, Any]:
    outcomes = list(outcomes)
    misses = [miss for miss in outcomes if miss]
    return success_rate(len(outcomes) - len(misses), len(outcomes)) | {"misses": misses}


def summarise_cases(scores: dict[str, Any]) -> list[Section]:
    """Each miss, and last the score, where a terminal leaves it in view."""
    passed = scores["n"] - len(scores["misses"])
    rows = [
        ("passed", f"{passed:,} of {scores['n']:,} cases"),
        ("success", rate_with_interval(scores)),
    ]
    return [*map(_miss_section, scores["misses"]), Section("Cases", (), rows)]


def _observe(dialogue: Any, reply: str) -> Observation:
    matches = dialogue.matches()
    row = matches["rows"][0] if matches["rows"] else {}
    return Observation(reply, matches["count"], row, dialogue.bookings())


def _miss(case: Case, failure: FailedCheck, said: list[str]) -> Miss:
    return {"id": case.id, **asdict(failure), "dialogue": said}


def _miss_section(miss: Miss) -> Section:
    def shown(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    rows = [("agent" if place % 2 else "user", text) for place, text in enumerate(miss["dialogue"])]
    rows += [(key, shown(miss[key])) for key in ("check", "wanted", "got")]
    return Section(f"Missed {miss['id']}", (), rows)
