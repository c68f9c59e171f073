"""A language model behind an OpenAI-compatible server, as an agent with tools."""

from parlour.agent.tools.tool import Json
from parlour.nlu.llm.client import ChatClient, LanguageModelTimeout

from .messages import Completion, Message

PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)  # seconds; a rate limit may take a while to lift


class RemoteModel:
    """Threads may share one."""

    def __init__(
        self, name: str, base_url: str, timeout: float, max_tokens: int, temperature: float | None
    ) -> None:
        self._client = ChatClient(name, base_url, timeout, PAUSES)
        self._settings: Json = {"max_completion_tokens": max_tokens}
        if temperature is not None:  # some models refuse any
            self._settings["temperature"] = temperature

    def __call__(self, messages: list[Message], tools: list[Json]) -> Completion:
        request = {"messages": messages, "tools": tools, **self._settings}
        try:
            answer = self._client.chat(request)
        except LanguageModelTimeout as error:
            raise TimeoutError(str(error)) from None
        message = answer.choices[0].message.model_dump()
        message["content"] = message["content"] or message["refusal"]
        usage = answer.usage
        if usage is None:
            return Completion(message)
        return Completion(message, usage.prompt_tokens or 0, usage.completion_tokens or 0)
