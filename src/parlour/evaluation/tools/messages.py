"""Chat messages, as OpenAI's API has them."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gymnasium
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from parlour.agent.tools.tool import Json
from parlour.errors import InputError, first_problem
from parlour.evaluation.outside import MAX_TEXT

Message = dict[str, Any]

_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)


class Completion(NamedTuple):
    """An agent's next message, and the tokens that it took."""

    message: Any
    prompt_tokens: int = 0
    completion_tokens: int = 0


Complete = Callable[[list[Message], list[Json]], Completion]
"""An agent in one dialogue. It is given the messages so far, and the tools."""


def _of_function(name: str) -> AliasChoices:
    return AliasChoices(AliasPath("function", name), name)


class ToolCall(BaseModel, from_attributes=True):
    """One that lacks a name is still a call, and gets an error as its result."""

    id: str | None = None
    name: str | None = Field(default=None, validation_alias=_of_function("name"))
    arguments: Any = Field(default=None, validation_alias=_of_function("arguments"))


class _Part(BaseModel, from_attributes=True):
    text: str = ""


class _Given(BaseModel, from_attributes=True):
    content: str | list[_Part] | None = None
    tool_calls: list[ToolCall] | None = None


def assistant_message(given: Any, place: int) -> Message:
    """From a string, a dict or an SDK's object. Calls with no id get one from the `place`."""
    if not (isinstance(given, str | Mapping) or hasattr(given, "content")):
        raise InputError(f"an action is a chat message or a string, not {given!r:.60}")
    try:
        reply = _Given(content=given) if isinstance(given, str) else _Given.model_validate(given)
    except ValidationError as error:
        raise InputError(f"not an assistant's message: {first_problem(error)}") from None
    parts = reply.content if isinstance(reply.content, list) else [_Part(text=reply.content or "")]
    message: Message = {"role": "assistant", "content": "".join(part.text for part in parts)}
    if reply.tool_calls:
        message["tool_calls"] = [
            tool_call(call.name or "", call.arguments, call.id or f"call{place:03}{number:02}")
            for number, call in enumerate(reply.tool_calls)
        ]
    return message


def tool_call(name: str, arguments: Any, call_id: str = "") -> Json:
    """An item of `tool_calls`, whose arguments are JSON text."""
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments or {}, ensure_ascii=False, default=str)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def spoken(content: str) -> str:
    """What the customer hears of a reply: not a reasoning model's thoughts."""
    return _THOUGHT.sub("", content).strip()[:MAX_TEXT]


def with_parsed_arguments(messages: list[Message]) -> list[Message]:
    """As chat templates want them: each call's arguments are an object, and not its JSON."""

    def parsed(call: Json) -> Json:
        try:
            arguments = json.loads(call["function"]["arguments"])
        except (ValueError, RecursionError):
            arguments = None
        function = {"arguments": arguments if isinstance(arguments, dict) else {}}
        return call | {"function": call["function"] | function}

    return [
        message | {"tool_calls": [*map(parsed, message["tool_calls"])]}
        if "tool_calls" in message
        else message
        for message in messages
    ]


class MessageSpace(gymnasium.Space[Any]):
    """Chat messages in some roles, alone or in a list."""

    def __init__(self, *roles: str) -> None:
        super().__init__()
        self.roles = roles

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> Message:
        """A message of a few random letters."""
        letters = self.np_random.integers(ord("a"), ord("z") + 1, size=8)
        return {"role": self.roles[0], "content": "".join(map(chr, letters))}

    def contains(self, x: Any) -> bool:
        messages = x if isinstance(x, list) else [x]
        return all(isinstance(each, dict) and each.get("role") in self.roles for each in messages)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MessageSpace) and other.roles == self.roles

    def __repr__(self) -> str:
        return f"MessageSpace{self.roles}"
