"""A tool, its parameters, and the check of a call's arguments against them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from parlour.english import joined
from parlour.errors import unknown

Json = dict[str, Any]
Verb = Literal["search", "count", "look_up", "order", "book", "change", "cancel", "confirm", "say"]


class ToolError(Exception):
    """A call that cannot be carried out. The message tells the model how to mend it."""


@dataclass(frozen=True)
class Tool:
    """Something that a model can call."""

    name: str
    verb: Verb
    description: str
    parameters: Mapping[str, Json]
    """The JSON Schema of each."""
    required: list[str] = field(default_factory=list)
    domain: str = ""

    @property
    def schema(self) -> Json:
        """The JSON Schema of its arguments."""
        return {
            "type": "object",
            "properties": dict(self.parameters),
            "required": self.required,
            "additionalProperties": False,
        }

    @property
    def as_function(self) -> Json:
        """In the form of OpenAI's chat completions, which chat templates take too."""
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}

    def checked(self, arguments: object) -> Json:
        """The arguments that have a value, from an object or its JSON."""
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments.strip() or "{}")
            except (ValueError, RecursionError) as error:
                raise ToolError(f"the arguments are not JSON ({error}); send one object") from None
        if not isinstance(arguments, Mapping):
            raise ToolError("the arguments must be one JSON object, by the parameters' names")
        given = {name: value for name, value in arguments.items() if value not in (None, "", [])}
        for name in given:
            if name not in self.parameters:
                raise ToolError(unknown("parameter", str(name)[:80], self.parameters))
        if missing := [name for name in self.required if name not in given]:
            raise ToolError(f"{self.name} needs {joined(missing)}; ask the customer if need be")
        return given
