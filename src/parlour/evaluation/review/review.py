"""The readings that a turn may have, and the one that the owner gives it."""

import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from parlour.agent.pipeline import Agent
from parlour.agent.wire import from_wire, to_wire
from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.files import new_folder, require_unused, write_text
from parlour.store.dialogues import StoredTurn
from parlour.store.store import Store
from parlour.world.codec import WireTurn

from ..cases.meanings import context_of, is_same_reading, meant_acts, spelt, user_acts
from ..cases.reading import CASES_FILE, WORLD_FOLDER, CaseTurn
from .finding import TroubledTurn, troubled_turns
from .trouble import Json
from .wording import in_words, require_whole

DIALOGUES = 1_000  # the latest, that are looked through
TURNS = 50  # that are listed

_KEEP_VALUE = (Intent.READ_BACK, Intent.NOTICE)  # of the agent's acts, the NLU reads these values


class Review:
    """A correction is kept in the store, as a case, so it is deleted with its dialogue."""

    def __init__(self, agent: Agent, store: Store, dialogues: int = DIALOGUES) -> None:
        self._agent = agent
        self.world = agent.world
        self._store = store
        self._dialogues = dialogues

    def turns(self, limit: int = TURNS) -> Json:
        """The `turns` that await the owner, the most often said first, and their `count`."""
        settled = {own.content["words"] for own in self._store.corrections.all()}
        by_words: dict[str, list[TroubledTurn]] = {}
        for troubled in troubled_turns(self.world, self._store, self._dialogues):
            if (words := _plain(troubled.text)) not in settled:
                by_words.setdefault(words, []).append(troubled)
        groups = sorted(by_words.values(), key=len, reverse=True)
        listed = [self._listed(group[0]) | {"times": len(group)} for group in groups[:limit]]
        return {"turns": listed, "count": len(groups), "corrections": len(self.cases())}

    def readings(self, turn_id: str) -> list[Json]:
        """Those that `turns` offers for this turn."""
        return self._readings(self._find(turn_id))

    def read(self, turn_id: str, other_words: str) -> Json:
        """The reading that other words would have got in this turn's place."""
        acts = self._agent.understand(other_words, self._context(self._find(turn_id)))
        if not acts or any(act.intent == Intent.UNKNOWN for act in acts):
            heard = in_words(self.world, acts)
            raise InputError(f"those words are not understood either ({heard}); try plainer ones")
        return self._reading(acts)

    def correct(self, turn_id: str, means: WireTurn) -> Json:
        """Record what the turn meant, in place of any earlier verdict, and return that reading."""
        troubled = self._find(turn_id)
        acts = meant_acts(self.world, means)
        require_whole(acts)
        turn = self._case_turn(troubled).model_dump(exclude_defaults=True)
        case = {
            "id": troubled.id,
            "now": _local_time(troubled.turn).isoformat(),
            "turns": [turn | {"means": spelt(self.world, acts)}],
        }
        self._settle(troubled, case)
        return self._reading(acts)

    def dismiss(self, turn_id: str) -> None:
        """List the turn no more, and drop any correction of it."""
        self._settle(self._find(turn_id), None)

    def cases(self) -> list[Json]:
        """Every correction so far, as a case of `parlour test`."""
        return [own.content["case"] for own in self._store.corrections.all() if own.content["case"]]

    def export(self, folder: Path) -> int:
        """Write the cases, with a copy of the world that they are about. Return their number."""
        require_unused(folder)
        cases = self.cases()
        if not cases:
            raise InputError("no turn has been corrected yet, so there is nothing to export")
        with new_folder(folder) as draft:
            draft.chmod(0o700)  # it holds what customers said
            write_text(draft / CASES_FILE, "".join(json.dumps(case) + "\n" for case in cases))
            self.world.copy_to(draft / WORLD_FOLDER)
        return len(cases)

    def _find(self, turn_id: str) -> TroubledTurn:
        for troubled in troubled_turns(self.world, self._store, self._dialogues):
            if troubled.id == turn_id:
                return troubled
        raise InputError(f"no turn {turn_id!r} in the latest {self._dialogues:,} dialogues")

    def _settle(self, troubled: TroubledTurn, case: Json | None) -> None:
        content = {"words": _plain(troubled.text), "case": case}
        self._store.corrections.put(troubled.dialogue, troubled.turn.number, content)

    def _listed(self, troubled: TroubledTurn) -> Json:
        following = troubled.following
        return {
            "id": troubled.id,
            "made": troubled.turn.made,
            "why": troubled.why,
            "before": troubled.before.reply["text"] if troubled.before else "",
            "text": troubled.text,
            "understood": in_words(self.world, self._understood(troubled.turn)),
            "reply": troubled.turn.reply["text"],
            "next": following.request["text"] if following else "",
            "readings": self._readings(troubled),
        }

    def _readings(self, troubled: TroubledTurn) -> list[Json]:
        """What the customer went on to say, the NLU's own reading, and its runners-up."""
        heard = self._agent.understand(troubled.text, self._context(troubled))
        again = troubled.restatement
        restated = [act for act in self._understood(again) if act.domain] if again else []
        runners_up = [
            [rival if own is act else own for own in heard]
            for act in heard
            for rival in act.alternatives
        ]
        readings: list[list[Act]] = []
        for candidate in [restated, heard, *runners_up, [Act(Intent.CHAT)]]:
            acts = [act for act in candidate if act.intent != Intent.UNKNOWN]
            if acts and not any(is_same_reading(acts, other) for other in readings):
                readings.append(acts)
        return [self._reading(acts) for acts in readings]

    def _reading(self, acts: list[Act]) -> Json:
        return {"words": in_words(self.world, acts), "acts": spelt(self.world, acts)}

    def _understood(self, turn: StoredTurn) -> list[Act]:
        return user_acts(self.world, turn.reply["understood"])

    def _case_turn(self, troubled: TroubledTurn) -> CaseTurn:
        """Of the turns before, it keeps only what kind of thing the agent last said."""
        reply = troubled.before.reply if troubled.before else {"acts": [], "matches": {}}
        domain = reply["matches"].get("domain", "")
        domain = domain if domain in self.world.spec.domains else ""
        bare = [
            act if act.intent in _KEEP_VALUE else replace(act, value="")
            for act in from_wire(self.world, reply["acts"], domain)
            if act.intent != Intent.UNKNOWN
        ]
        after = to_wire(self.world, dict.fromkeys(bare))
        return CaseTurn(say=troubled.text, after=after, domain=domain)

    def _context(self, troubled: TroubledTurn) -> DialogueState:
        start = DialogueState(_local_time(troubled.turn))
        return context_of(self.world, self._case_turn(troubled), start)


def _local_time(turn: StoredTurn) -> datetime:
    """The clock that "tomorrow" was read against."""
    return datetime.fromisoformat(turn.made).astimezone().replace(tzinfo=None)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold())) or text
