"""Dialogues as JSON Lines: recording them, and judging those that were saved."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from parlour.archives.archive import one_file
from parlour.arrays import Array
from parlour.errors import InputError, first_problem
from parlour.sim.batch import Batch
from parlour.world.codec import Codec
from parlour.world.conversation import Conversation, verdict
from parlour.world.goal_codec import Goal, read_goal
from parlour.world.world import World

Transcript = dict[str, Any]


class _Snapshot(NamedTuple):
    """A batch's lists of acts after the users' turn, and that turn's words."""

    reply: Array
    said: Array
    heard: Array
    texts: list[str]


class Recorder:
    """Copies each turn of a batch that has just begun, and spells them all out at the end."""

    def __init__(self, world: World, batch: Batch) -> None:
        self.world = world
        self.batch = batch
        self._snapshots: list[_Snapshot] = []
        self.note_turn()

    def note_turn(self) -> None:
        def used(acts: Array) -> Array:
            return acts[:, : 1 + acts["value"][:, 0].max()].copy()

        dialogues = self.batch.dialogues
        lists = used(dialogues.reply), used(dialogues.said), used(dialogues.heard)
        self._snapshots.append(_Snapshot(*lists, list(self.batch.texts)))

    def transcripts(self) -> Iterator[Transcript]:
        for row, now in enumerate(self.batch.dialogues.now):
            codec = Codec(self.world)
            turns = self._turns(codec, row, now["turns"])
            transcript = {"id": int(now["index"]), "goal": goal_of(codec, self.batch, row)}
            transcript["turns"] = turns
            if codec.references:
                transcript["references"] = codec.references
            yield transcript | {"verdict": verdict(self.world, self.batch, row)}

    def _turns(self, codec: Codec, row: int, replies: int) -> list[dict[str, Any]]:
        turns: list[dict[str, Any]] = []
        for snapshot in self._snapshots[: replies + 1]:
            if turns:
                turns[-1]["system"] = codec.decode(snapshot.reply[row])
            turn: dict[str, Any] = {
                "user": codec.decode(snapshot.said[row]),
                "heard": codec.decode(snapshot.heard[row]),
                "system": None,
            }
            if snapshot.texts[row] and len(turns) < replies:  # the goodbye was never worded
                turn["user_text"] = snapshot.texts[row]
            turns.append(turn)
        return turns


def goal_of(codec: Codec, batch: Batch, row: int) -> dict[str, Any]:
    """A dialogue's goal, as transcripts have it."""
    goal = read_goal(codec, batch.dialogues, row).model_dump(exclude_defaults=True)
    for domain in goal["domains"].values():
        domain.setdefault("info", {})
    return goal


class SavedTurn(BaseModel):
    user: list[Any]
    heard: list[Any] | None = None
    system: list[Any] | None = None


class Saved(BaseModel):
    goal: Goal
    turns: list[SavedTurn]
    references: dict[str, int] = {}


def judge_dialogue(conversation: Conversation, saved: Saved) -> dict[str, object]:
    """Go through a saved dialogue again, and return the verdict that it got when it was live."""
    conversation.reset()
    conversation.batch.dialogues.now["realistic"] = saved.goal.realistic  # it bears on each turn
    conversation.codec.references.update(saved.references)
    for turn in saved.turns:
        conversation.hear(turn.user if turn.heard is None else turn.heard, said=turn.user)
        if turn.system is not None:
            conversation.reply(turn.system)
    return conversation.judge(saved.goal)


def judge_file(world: World, path: Path) -> list[dict[str, object]]:
    """The verdict on each dialogue of a JSON Lines file."""
    conversation = Conversation(world)

    def judged(record: Any) -> dict[str, object]:
        try:
            return judge_dialogue(conversation, Saved.model_validate(record))
        except ValidationError as error:
            raise InputError(first_problem(error)) from None

    verdicts = list(one_file(path).records("not JSON Lines", judged))
    if not verdicts:
        raise InputError(f"{path}: no dialogues in it")
    return verdicts
