"""`ToolEnv` as TRL's `GRPOTrainer` takes an environment: a class whose methods are the tools.

TRL ends a rollout at the first message with no tool call, so the agent speaks through `say`.
"""

import json
from collections.abc import Callable
from functools import reduce
from inspect import Parameter, Signature
from operator import or_
from os import PathLike
from types import GenericAlias
from typing import Any

from parlour.agent.tools.tool import Json, Tool
from parlour.world.world import World

from .env import ToolEnv
from .messages import tool_call

_TYPES = {"string": str, "number": float, "integer": int, "boolean": bool, "object": dict}


class _Rollout:
    """Its public methods, but for these two, are what TRL shows the model as tools."""

    def __init__(self, env: ToolEnv) -> None:
        self._env = env
        self._is_success = False

    def reset(self, seed: int | None = None, **_: Any) -> str:
        """Return the user's first words. Rollouts of one row of the dataset meet the same user."""
        self._is_success = False
        message, _ = self._env.reset(seed=seed)
        return str(message["content"])

    def get_reward(self) -> float:
        """1 for a success. The judge's cost of a turn is left out, as it would reward silence."""
        return float(self._is_success)

    def _call(self, name: str, arguments: Json) -> str:
        if self._env.episode.over:
            return json.dumps({"error": "the customer has left"})
        *_, info = self._env.step({"tool_calls": [tool_call(name, arguments)]})
        self._is_success = info.get("success", False)
        return str(self._env.messages[-1]["content"])


class TrlEnvironment:
    """Give it to `GRPOTrainer` as `environment_factory`, and its `rows` as the dataset.

    The arguments are those of `ToolEnv`.
    """

    def __init__(self, world: World | str | PathLike[str] | None = None, **settings: Any) -> None:
        self._first = ToolEnv(world, say_tool=True, **settings)
        self._settings = settings
        methods = {tool.name: _method(tool) for tool in self._first.tools}
        self._class = type("ToolEnv", (_Rollout,), methods)

    def __call__(self) -> Any:
        """The environment of one rollout at a time."""
        return self._class(ToolEnv(self._first.world, say_tool=True, **self._settings))

    def rows(self, count: int, first_seed: int = 0) -> list[Json]:
        """A prompt and a seed for each of `count` users. TRL adds the user's words on reset."""
        prompt = [
            {"role": "system", "content": self._first.policy},
            {"role": "user", "content": ""},
        ]
        return [{"prompt": prompt, "seed": first_seed + number} for number in range(count)]


def _method(tool: Tool) -> Callable[..., str]:
    """A method from whose signature and docstring transformers derives the tool's schema again."""

    def method(self: _Rollout, **arguments: Any) -> str:
        return self._call(tool.name, arguments)

    hints = {name: _hint(schema) for name, schema in tool.parameters.items()}
    parameters = [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
    lines = [tool.description, "", "Args:"]
    for name, schema in tool.parameters.items():
        default = Parameter.empty if name in tool.required else None
        parameters.append(
            Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=hints[name])
        )
        lines.append(f"    {name}: {' '.join(schema.get('description', name).split()) or name}")
    method.__name__ = tool.name
    method.__doc__ = "\n".join(lines)
    method.__annotations__ = hints
    vars(method)["__signature__"] = Signature(parameters)
    return method


def _hint(schema: Json) -> Any:
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    hints = [
        GenericAlias(list, _hint(schema["items"])) if kind == "array" else _TYPES[kind]
        for kind in kinds
    ]
    return reduce(or_, hints)
