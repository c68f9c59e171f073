"""Chat completions, with structured output or with tools, from an OpenAI-compatible server."""

import logging
import os
import time
from typing import Any

import httpx
from pydantic import BaseModel, Field, ValidationError

from parlour.errors import InputError, printable

KEY_VARIABLE = "OPENAI_API_KEY"
MAX_REPLY_BYTES = 1_000_000
MAX_TOKENS = 2_000  # a reasoning model counts its thoughts among them
PAUSES = (0.5, 1.0, 2.0)  # seconds before each further try, unless the server names its own


class LanguageModelError(InputError):
    """The model's server gave no usable answer. The turn was not taken, and may be sent again."""

    status = 502


class LanguageModelTimeout(LanguageModelError):
    """The answer did not come in time."""


class _Message(BaseModel, extra="allow"):
    content: Any = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class ChatCompletion(BaseModel):
    """The parts of a server's answer that are read."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class ChatClient:
    """Sends the key to the given address alone: through no proxy, and after no redirect."""

    def __init__(
        self, model: str, base_url: str, timeout: float, pauses: tuple[float, ...] = ()
    ) -> None:
        if not model:
            raise InputError("name the language model, as in openai:MODEL")
        self._pauses = pauses
        self.model = model
        self.timeout = timeout
        self._url = _completions_url(base_url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} has a character that no key has")
        headers = {"Accept-Encoding": "identity"}  # so that the size limit is of the real size
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._http = httpx.Client(
            headers=headers,
            follow_redirects=False,
            trust_env=False,
            limits=httpx.Limits(max_connections=None),
            verify=httpx.create_ssl_context(),  # which still honours SSL_CERT_FILE
        )

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> str | None:
        """The model's JSON, or None if it declined the turn or ran out of tokens."""
        request = {
            "messages": messages,
            "max_completion_tokens": MAX_TOKENS,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "dialogue_acts", "strict": True, "schema": schema},
            },
        }
        choice = self.chat(request).choices[0]
        if choice.message.refusal or choice.finish_reason in ("length", "content_filter"):
            cause = "a refusal" if choice.message.refusal else choice.finish_reason
            logging.getLogger("parlour").warning("the language model read no acts: %s", cause)
            return None
        return choice.message.content if isinstance(choice.message.content, str) else ""

    def chat(self, request: dict[str, Any]) -> ChatCompletion:
        """Send a request, to which the model's name is added."""
        try:
            return ChatCompletion.model_validate_json(self._post({"model": self.model} | request))
        except ValidationError:
            raise self.error("did not answer with a chat completion; check --base-url") from None

    def error(
        self, cause: str, kind: type[LanguageModelError] = LanguageModelError
    ) -> LanguageModelError:
        """The error for a cause, naming the server and never the key."""
        address = self._url.copy_with(query=None)
        return kind(f"the language model at {address} {cause}")

    def _post(self, request: dict[str, Any]) -> bytes:
        """Try again while the server is busy or failing, all within the time-out."""
        deadline = time.monotonic() + self.timeout
        pauses = list(self._pauses or PAUSES)
        while True:
            response, body = self._exchange(request, deadline)
            if response.is_success:
                return body
            may_pass = response.status_code == 429 or response.is_server_error
            if not (may_pass and pauses):
                raise self.error(self._complaint(response, body))
            pause = pauses.pop(0)
            asked = response.headers.get("Retry-After", "")
            pause = float(asked) if asked.isdecimal() else pause
            if time.monotonic() + pause >= deadline:
                raise self.error(self._complaint(response, body))
            time.sleep(pause)

    def _exchange(self, request: dict[str, Any], deadline: float) -> tuple[httpx.Response, bytes]:
        body = bytearray()
        left = max(deadline - time.monotonic(), 0.001)
        try:
            with self._http.stream("POST", self._url, json=request, timeout=left) as response:
                for chunk in response.iter_raw():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise self.error(f"sent more than {MAX_REPLY_BYTES:,} bytes")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("the reply is still arriving")
        except httpx.TimeoutException:
            cause = f"did not answer within {self.timeout:g} s"
            raise self.error(cause, LanguageModelTimeout) from None
        except httpx.HTTPError as error:
            raise self.error(f"could not be reached: {self._quoted(str(error))}") from None
        return response, bytes(body)

    def _complaint(self, response: httpx.Response, body: bytes) -> str:
        status = f"answered {response.status_code}"
        if response.status_code in (401, 403):  # such a body may quote a part of the key
            return f"{status}; check {KEY_VARIABLE}"
        if 300 <= response.status_code < 400:
            return f"{status}, a redirect, which is not followed; check --base-url"
        return f"{status}: {self._quoted(body.decode(errors='replace'))}"

    def _quoted(self, text: str) -> str:
        """The start of what the other side said, with the key taken out."""
        if self._key:
            text = text.replace(self._key, "[key]")
        return " ".join(printable(text[:300]).split())


def _completions_url(base_url: str) -> httpx.URL:
    try:
        url = httpx.URL(base_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("--base-url must be an address such as http://localhost:8080/v1")
    if url.userinfo:
        raise InputError(f"--base-url must hold no password; put the key in {KEY_VARIABLE}")
    return url.copy_with(path=f"{url.path.rstrip('/')}/chat/completions")
