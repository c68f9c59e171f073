"""What each stage of the pipeline must do. Any object with these methods can stand in for ours."""

from typing import Protocol

from parlour.dialogue.acts import Act
from parlour.dialogue.state import DialogueState


class NLU(Protocol):
    def __call__(self, text: str, state: DialogueState) -> list[Act]:
        """The acts that the user's words stand for."""


class Tracker(Protocol):
    def hear_user(self, state: DialogueState, acts: list[Act]) -> None:
        """Update the state with the user's turn, and set `state.user_acts`."""

    def hear_system(self, state: DialogueState, acts: list[Act]) -> None:
        """Update the state with the agent's reply, and set `state.system_acts`."""


class DialoguePolicy(Protocol):
    def act(self, state: DialogueState) -> list[Act]:
        """What to say about the search in `state.domain`: offer, answer, ask or refuse."""


class Guardrails(Protocol):
    def check(self, state: DialogueState, acts: list[Act]) -> list[Act]:
        """The acts to say in place of the policy's."""


class NLG(Protocol):
    def __call__(self, acts: list[Act], state: DialogueState) -> str:
        """The agent's acts as words."""
