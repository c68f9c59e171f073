"""A transcript for people to read. Turns that were played in acts get their plainest words."""

from typing import Any

from parlour.agent.wire import WireAct, from_wire
from parlour.dialogue.acts import Intent
from parlour.nlg.system import SystemNLG
from parlour.nlg.user.goals import describe_goal
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.runs.report import Section
from parlour.world.schema import INTENT_NAMES
from parlour.world.world import World

from .speech import last_domain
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
        for turn in transcript["turns"]:
            said = from_wire(self.world, turn["user"])
            words = {"user_text": turn.get("user_text") or self.user_nlg(said, UserContext(domain))}
            domain = last_domain(said, domain)
            if turn["system"] is not None:
                words["system_text"] = turn.get("system_text") or self._reply(turn, domain)
            turns.append(turn | words)
        return turns

    def section(self, transcript: Transcript) -> Section:
        """The goal, the turns and the verdict, with what was misheard shown as acts."""
        rows = [("goal", describe_goal(self.user_nlg, transcript["goal"]))]
        for turn in self.worded(transcript):
            rows.append(("user", turn["user_text"]))
            heard = turn.get("understood", turn["heard"])
            said = turn["user"]
            if "understood" not in turn:  # the tracker has no act for a yes, a no or a change
                said = [act for act in said if act[0] in INTENT_NAMES.values()]
                heard = [act for act in heard if act[0] in INTENT_NAMES.values()]
            if _gist(heard) != _gist(said):
                rows.append(("heard as", "; ".join(map(_spelt, heard)) or "nothing"))
            if "system_text" in turn:
                rows.append(("agent", turn["system_text"]))
        verdict = transcript["verdict"]
        cause = [verdict["reason"] or "success", verdict.get("error")]
        rows.append(("verdict", ": ".join(filter(None, cause))))
        return Section(f"Dialogue {transcript['id']}", (), rows)

    def _reply(self, turn: dict[str, Any], domain: str) -> str:
        acts = from_wire(self.world, turn["system"], domain)
        return self.system_nlg([act for act in acts if act.intent != Intent.UNKNOWN])


def _spelt(act: WireAct) -> str:
    return " ".join(str(part) for part in act if part not in ("general", "none", "?"))


def _gist(turn: list[WireAct]) -> set[str]:
    """Less any bare mention of a domain beside other acts."""
    is_alone = len(turn) == 1
    return {_spelt(act).casefold() for act in turn if is_alone or act[::2] != ["Inform", "none"]}
