"""The NLU stage that asks a language model."""

from pydantic import ValidationError

from parlour.dialogue.acts import Act
from parlour.dialogue.state import DialogueState
from parlour.world.world import World

from ..schema import schema_of
from .client import ChatClient
from .columns import columns_of
from .grounding import Grounding
from .prompt import Prompt, Proposals


class LanguageModelNLU:
    """Understands a turn through an OpenAI-compatible server, such as `http://host:8080/v1`."""

    is_slow = True
    """It waits on the network, so a server calls it off the event loop. Threads may share it."""

    def __init__(self, world: World, model: str, base_url: str, timeout: float = 30) -> None:
        self.client = ChatClient(model, base_url, timeout)
        domains = schema_of(world)
        self.columns = columns_of(domains)
        self.prompt = Prompt(domains, self.columns)

    def __call__(self, text: str, state: DialogueState) -> list[Act]:
        """The acts that the user's words stand for, or a `LanguageModelError`."""
        if not text.strip():
            return []
        answer = self.client.complete(self.prompt.messages(text, state), self.prompt.json_schema)
        if answer is None:
            return []
        try:
            proposals = Proposals.model_validate_json(answer)
        except ValidationError:
            raise self.client.error(
                "did not answer in the JSON schema; it must support structured output"
            ) from None
        return Grounding(self.columns, text, state).acts(proposals.acts)
