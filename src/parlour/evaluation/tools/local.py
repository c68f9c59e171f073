"""A Hugging Face model in this process, as an agent with tools."""

import json
from itertools import groupby, takewhile
from operator import eq
from typing import Any

import torch

from parlour.agent.tools.tool import Json
from parlour.errors import InputError
from parlour.nets.device import chosen_device
from parlour.nets.hub import load_pretrained, loading

from .messages import Completion, Message, with_parsed_arguments

# For a tokenizer that does not say how its model writes a call: the commonest way.
TAGGED_CALLS = {
    "defaults": {"role": "assistant"},
    "start_anchor": "<|im_start|>assistant\n",
    "fields": {
        "tool_calls": {
            "open_pattern": r"\s*<tool_call>",
            "close": "</tool_call>",
            "repeats": True,
            "content": "json",
            "transform": {"type": "function", "function": "{content}"},
        },
        "content": {"close": "<|im_end|>", "content": "text"},
    },
}
_HOW_TO_CALL = 'To use a tool, write <tool_call>{"name": ..., "arguments": {...}}</tool_call>.'


class LocalModel:
    """It takes one dialogue at a time, and keeps what it has computed of the last prompt."""

    def __init__(self, name: str, max_tokens: int, temperature: float | None) -> None:
        with loading(name) as transformers:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            if not self._tokenizer.chat_template:
                raise InputError(f"the model {name!r} has no chat template, which tools need")
            self._model = load_pretrained(transformers.AutoModelForCausalLM, name)
            self._knows_tools = self._renders_tools()
        self._model.to(chosen_device())
        config = self._model.config.get_text_config()
        self._context = getattr(config, "max_position_embeddings", 2**31)
        self._max_tokens = max_tokens
        self._sampling: Json = {"do_sample": False}
        if temperature:
            self._sampling = {"do_sample": True, "temperature": temperature}
        self._cache: Any = None
        self._cached: list[int] = []

    def __call__(self, messages: list[Message], tools: list[Json], seed: int = 0) -> Completion:
        prompt = self._prompt(messages, tools)
        room = self._context - len(prompt)
        if room < 1:
            raise InputError(f"the prompt has {len(prompt):,} tokens, more than the model takes")
        inputs = torch.tensor([prompt], device=self._model.device)
        with torch.inference_mode(), torch.random.fork_rng():
            torch.manual_seed(seed + len(messages))
            output = self._model.generate(
                inputs,
                attention_mask=torch.ones_like(inputs),
                cache=self._cache_for(prompt),
                max_new_tokens=min(self._max_tokens, room),
                use_cache=True,
                return_dict_in_generate=True,
                **self._sampling,
            )
        tokens = output.sequences[0].tolist()
        self._cache = output.cache
        self._cached = tokens[:-1]  # the last was never fed in
        written = tokens[len(prompt) :]
        return Completion(self._parsed(written, prompt, tools), len(prompt), len(written))

    def _renders_tools(self) -> bool:
        probe = {"name": "probe_of_the_template", "description": "", "parameters": {}}
        text = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": "Hello"}],
            tools=[{"type": "function", "function": probe}],
            tokenize=False,
        )
        return probe["name"] in text

    def _prompt(self, messages: list[Message], tools: list[Json]) -> list[int]:
        messages = with_parsed_arguments(messages)
        if not self._knows_tools:
            messages = _as_plain_chat(messages, tools)
        return self._tokenizer.apply_chat_template(
            messages, tools=tools, add_generation_prompt=True, return_dict=False
        )

    def _cache_for(self, prompt: list[int]) -> Any:
        """The keys and values of as much of the prompt as the last call shared with it."""
        cache = self._cache
        self._cache = None  # it is of no use if this call fails
        if cache is None or not cache.is_croppable or any(cache.is_sliding):
            return None
        shared = sum(takewhile(bool, map(eq, self._cached, prompt[:-1])))
        cache.crop(shared - cache.get_seq_length())
        return cache

    def _parsed(self, written: list[int], prompt: list[int], tools: list[Json]) -> Message:
        """A call that cannot be parsed is taken as words to the customer."""
        tokenizer = self._tokenizer
        try:
            if tokenizer.response_template:
                return tokenizer.parse_response(written, prefix=prompt, tools=tools)
            text = tokenizer.decode(written)
            for token in tokenizer.all_special_tokens:
                text = text.removesuffix(token)
            return tokenizer.parse_response(text, TAGGED_CALLS, prefix="")
        except (ValueError, TypeError):
            return {"content": tokenizer.decode(written, skip_special_tokens=True)}


def _as_plain_chat(messages: list[Message], tools: list[Json]) -> list[Message]:
    """For a chat template that would leave out tools, calls and results."""

    def text_of(message: Message) -> str:
        if message["role"] == "system":
            functions = [json.dumps(tool["function"], ensure_ascii=False) for tool in tools]
            return "\n".join([message["content"], _HOW_TO_CALL, *functions])
        if message["role"] == "tool":
            return f"<tool_response>{message['content']}</tool_response>"
        calls = (json.dumps(call["function"]) for call in message.get("tool_calls", []))
        return message["content"] + "".join(f"<tool_call>{call}</tool_call>" for call in calls)

    turns = groupby(messages, lambda message: message["role"].replace("tool", "user"))
    return [{"role": role, "content": "\n".join(map(text_of, own))} for role, own in turns]
