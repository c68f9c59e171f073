"""Bounds, negations, alternatives, extremes and lists, against their plain definitions."""

from collections import Counter
from copy import deepcopy

import pytest
from helpers import acts, rows_of, transcripts
from hypothesis import given
from hypothesis import strategies as st

from parlour.agent.pipeline import Agent
from parlour.evaluation.transcripts import Saved, judge_dialogue
from parlour.runs.folder import Run
from parlour.world.conversation import Conversation

FIGURES = {"Price": float, "Rating": float, "Bottled": str}


def meets(row, slot, relation, values):
    cell = row[slot]
    if values == ["dontcare"] or not cell:
        return values == ["dontcare"]
    read = FIGURES.get(slot, str)
    if relation in ("AtLeast", "AtMost"):
        return (
            read(cell) >= read(values[0])
            if relation == "AtLeast"
            else read(cell) <= read(values[0])
        )
    own = cell.split(", ") if slot == "Grapes" else [cell]
    return bool({*map(read, own)} & {*map(read, values)}) != (relation == "Exclude")


def fitting(rows, goal):
    relations, others = goal.get("relations", {}), goal.get("alternatives", {})
    for slot, value in sorted(goal["info"].items(), key=lambda p: "est" in relations.get(p[0], "")):
        if (relation := relations.get(slot)) in ("Lowest", "Highest"):
            best = (min if relation == "Lowest" else max)(FIGURES[slot](row[slot]) for row in rows)
            rows = [row for row in rows if FIGURES[slot](row[slot]) == best]
        else:
            values = [value, others[slot]] if slot in others else [value]
            rows = [row for row in rows if meets(row, slot, relation, values)]
    return rows


@pytest.fixture(scope="module")
def played(cellar):
    return transcripts(cellar, n=600)


def test_users_show_every_behaviour_and_get_what_they_meant(cellar, played):
    said = Counter(
        act[0] for dialogue in played for turn in dialogue["turns"] for act in turn["user"]
    )
    assert min(said[i] for i in ("AtLeast", "AtMost", "Exclude", "Lowest", "Highest", "Show")) > 8
    assert min(said["Another"], said["Restart"]) > 8
    assert sum("Request" in [act[0] for act in d["turns"][0]["user"]] for d in played) > 20
    rows = rows_of(cellar, "wines")
    for dialogue in played:
        goal, replies = (
            dialogue["goal"]["domains"]["wines"],
            [t["system"] for t in dialogue["turns"][:-1]],
        )
        names = [[act[3] for act in reply if act[2] == "Name"] for reply in replies]
        right = {row["Name"] for row in fitting(rows, goal)}
        assert dialogue["verdict"]["success"] and {*[*filter(None, names)][-1]} <= right
        assert max(map(len, names)) == min(goal.get("show", 1), len(right))


def test_the_judge_holds_an_agent_to_them(cellar, played):
    talk, rows = Conversation(cellar), rows_of(cellar, "wines")

    def reason(dialogue, change):
        dialogue = deepcopy(dialogue)
        for turn in dialogue["turns"][:-1]:
            turn["system"] = [new for act in turn["system"] if (new := change(act))]
        return judge_dialogue(talk, Saved(**dialogue))["reason"]

    reasons = Counter()
    for dialogue in played[:300]:
        goal = dialogue["goal"]["domains"]["wines"]
        assert reason(dialogue, lambda act: act) is None
        right = {row["Name"] for row in fitting(rows, goal)}
        if goal.get("show") and len(right) > 1:
            reasons[reason(dialogue, lambda act: act[0] != "Select" and act)] += 1
        elif wrong := [
            row["Name"] for row in rows if row["Name"] not in right and goal.get("relations")
        ]:
            reasons[reason(dialogue, lambda a: [*a[:3], wrong[0]] if a[2] == "Name" else a)] += 1
    assert {*reasons} == {"too few shown", "venue does not meet the goal"}


CONSTRAINTS = st.one_of(
    st.tuples(
        st.just("Grapes"),
        st.sampled_from(["Inform", "Exclude"]),
        st.lists(st.sampled_from(["Merlot", "Syrah", "Malbec", "Fiano"]), min_size=1, max_size=3),
    ),
    st.tuples(
        st.just("Country"),
        st.sampled_from(["Inform", "Exclude"]),
        st.lists(st.sampled_from(["Chile", "Italy"]), min_size=1),
    ),
    st.tuples(
        st.just("Price"), st.sampled_from(["AtLeast", "AtMost"]), st.tuples(st.integers(0, 70))
    ),
    st.tuples(
        st.just("Bottled"), st.sampled_from(["AtLeast", "AtMost"]), st.tuples(st.dates().map(str))
    ),
)


@given(st.lists(CONSTRAINTS, unique_by=lambda constraint: constraint[0]), st.booleans())
def test_matches_and_their_order(cellar, constraints, is_lowest):
    rows, turn = (
        rows_of(cellar, "wines"),
        acts(f"{'Lowest' if is_lowest else 'Highest'}/Wine/Rating/none"),
    )
    for slot, relation, values in constraints:
        rows = [row for row in rows if meets(row, slot, relation, values)]
        turn += [[relation, "Wine", slot, value] for value in values]
    (dialogue := Agent(cellar).start()).act(turn)
    rows.sort(key=lambda row: int(row["Rating"]), reverse=not is_lowest)
    matches = dialogue.matches()
    assert matches["count"] == len(rows)
    assert [row["SKU"] for row in matches["rows"]] == [row["SKU"] for row in rows[:5]]


def test_a_policy_learns_them(cellar_run):
    assert Run(cellar_run).result["eval"]["success"] > 0.97
