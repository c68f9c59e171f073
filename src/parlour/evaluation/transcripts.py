"""Dialogues as JSON Lines: recording them, and judging those that were saved."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from parlour.archives.archive import one_file
from parlour.errors import InputError, first_problem
from parlour.nlg.replies import Replier
from parlour.sim.batch import Batch
from parlour.world.codec import Codec
from parlour.world.conversation import Conversation, verdict
from parlour.world.goal_codec import Goal, read_goal
from parlour.world.world import World

Transcript = dict[str, Any]


class Recorder:
    """Copies each turn of a batch that has just begun, and spells them all out at the end."""

    def __init__(self, world: World, batch: Batch) -> None:
        self.world, self.batch = world, batch
        self.turns: list[tuple[Any, ...]] = []
        self.note_turn()

    def note_turn(self) -> None:
        d = self.batch.dialogues
        lists = (d.reply, d.said, d.heard)
        copies = (acts[:, : 1 + acts["value"][:, 0].max()].copy() for acts in lists)
        self.turns.append((*copies, [*self.batch.texts]))

    def transcripts(self) -> Iterator[Transcript]:
        dialogues = self.batch.dialogues
        for i, now in enumerate(dialogues.now):
            codec = Codec(self.world)
            turns: list[dict[str, Any]] = []
            for reply, said, heard, texts in self.turns[: now["turns"] + 1]:
                if turns:
                    turns[-1]["system"] = codec.decode(reply[i])
                user = {"user": codec.decode(said[i]), "heard": codec.decode(heard[i])}
                turns.append(
                    user | {"system": None} | ({"user_text": texts[i]} if texts[i] else {})
                )
            transcript = {
                "id": int(now["index"]),
                "goal": goal_of(codec, self.batch, i),
                "turns": turns,
            }
            if self.batch.channel:
                _add_replies(self.world, turns)
            if codec.references:
                transcript["references"] = codec.references
            yield transcript | {"verdict": verdict(self.world, self.batch, i)}


def goal_of(codec: Codec, batch: Batch, i: int) -> dict[str, Any]:
    goal = read_goal(codec, batch.dialogues, i).model_dump(exclude_defaults=True)
    for domain in goal["domains"].values():
        domain.setdefault("info", {})
    return goal


def _add_replies(world: World, turns: list[dict[str, Any]]) -> None:
    """The agent's words depend on its tracker, so the dialogue is gone through again."""
    talk = Conversation(world)
    for turn in turns[:-1]:
        talk.hear(turn["heard"])
        talk.reply(turn["system"])
        references = [act[3] for act in turn["system"] if act[2] == "Ref"]
        turn["system_text"] = Replier(talk).reply(*references[:1])
    turns[-1]["user_text"] = "Goodbye."


class SavedTurn(BaseModel):
    user: list[Any]
    heard: list[Any] | None = None
    system: list[Any] | None = None


class Saved(BaseModel):
    goal: Goal
    turns: list[SavedTurn]
    references: dict[str, int] = {}


def judge_dialogue(conversation: Conversation, saved: Saved) -> dict[str, object]:
    conversation.reset()
    conversation.codec.references.update(saved.references)
    for turn in saved.turns:
        conversation.hear(turn.user if turn.heard is None else turn.heard, said=turn.user)
        if turn.system is not None:
            conversation.reply(turn.system)
    return conversation.judge(saved.goal)


def judge_file(world: World, path: Path) -> list[dict[str, object]]:
    conversation = Conversation(world)

    def judged(record: Any) -> dict[str, object]:
        try:
            return judge_dialogue(conversation, Saved.model_validate(record))
        except ValidationError as error:
            raise InputError(first_problem(error)) from None

    if not (verdicts := [*one_file(path).records("not JSON Lines", judged)]):
        raise InputError(f"{path}: no dialogues in it")
    return verdicts
