"""A transcript for people to read. Turns that were played in acts get their plainest words."""

from dataclasses import replace
from typing import Any

from parlour.agent.wire import WireAct, from_wire
from parlour.dialogue.acts import REFERENCE, Act, Intent
from parlour.nlg.system import SystemNLG
from parlour.nlg.user.goals import describe_goal
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.runs.report import Section
from parlour.world.world import World

from .speech import last_domain, worded
from .transcripts import Transcript


class TranscriptWriter:
    def __init__(self, world: World) -> None:
        self.world = world
        self.user_nlg = UserNLG(world)
        self.system_nlg = SystemNLG(world)

    def worded(self, transcript: Transcript) -> list[dict[str, Any]]:
        """The turns, each with a `user_text` and, if it was answered, a `system_text`."""
        turns = []
        domain = ""
        names: dict[str, str] = {}
        for turn in transcript["turns"]:
            said = from_wire(self.world, turn["user"])
            words = {
                "user_text": turn.get("user_text")
                or worded(self.user_nlg, said, UserContext(domain, has_booking=REFERENCE in names))
            }
            domain = last_domain(said, domain)
            if turn["system"] is not None:
                words["system_text"] = turn.get("system_text") or self._reply(turn, domain, names)
            turns.append(turn | words)
        return turns

    def section(self, transcript: Transcript) -> Section:
        """The goal, the turns and the verdict, with what was misheard shown as acts."""
        rows = [("goal", describe_goal(self.user_nlg, transcript["goal"]))]
        for turn in self.worded(transcript):
            rows.append(("user", turn["user_text"]))
            heard = turn.get("understood", turn["heard"])
            if _gist(heard) != _gist(turn["user"]):
                rows.append(("heard as", "; ".join(map(_spelt, heard)) or "nothing"))
            if "system_text" in turn:
                rows.append(("agent", turn["system_text"]))
        verdict = transcript["verdict"]
        cause = [verdict["reason"] or "success", verdict.get("error")]
        rows.append(("verdict", ": ".join(filter(None, cause))))
        return Section(f"Dialogue {transcript['id']}", (), rows)

    def _reply(self, turn: dict[str, Any], domain: str, names: dict[str, str]) -> str:
        """Acts on the wire have no rows and no parts, so those that wording needs are put back."""
        acts = [
            a for a in from_wire(self.world, turn["system"], domain) if a.intent != Intent.UNKNOWN
        ]
        acts = [self._with_row(act, names) for act in acts]
        if any(act[0] == Intent.COMPARE for act in turn["user"]):
            facts = [
                replace(act, intent=Intent.SELECT) for act in acts if act.intent == Intent.INFORM
            ]
            if len(facts) == 2 and all(act.row is not None for act in facts):
                acts = [Act(Intent.COMPARE, domain), *facts]
        return self.system_nlg(acts)

    def _with_row(self, act: Act, names: dict[str, str]) -> Act:
        """`names` has the last one in each domain. A false fact gets no row, and so stays false."""
        spec = self.world.spec.domains.get(act.domain)
        if not (spec and spec.key):
            return act
        if act.slot == spec.key and act.value:
            names[act.domain] = act.value
        name = Act(Intent.INFORM, act.domain, spec.key, names.get(act.domain, ""))
        if act.intent == Intent.CANCEL:
            return replace(act, parts=(name,))
        if act.intent == Intent.READ_BACK and act.value != "book":
            booking = Act(
                Intent.BOOKINGS, act.domain, value=names.get(REFERENCE, ""), parts=(name,)
            )
            return replace(act, parts=(booking,))
        if act.slot == REFERENCE:
            names[REFERENCE] = act.value
        if act.slot not in spec.columns or not name.value:
            return act
        rows = self.world.find(act.domain, {spec.key: name.value})
        true_of = [row for row in rows if self.world.cell(act.domain, row, act.slot) == act.value]
        return replace(act, row=true_of[0]) if true_of else act


def _spelt(act: WireAct) -> str:
    return " ".join(str(part) for part in act if part not in ("general", "none", "?"))


def _gist(turn: list[WireAct]) -> set[str]:
    """Less any bare mention of a domain beside other acts."""
    is_alone = len(turn) == 1
    return {_spelt(act).casefold() for act in turn if is_alone or act[::2] != ["Inform", "none"]}
