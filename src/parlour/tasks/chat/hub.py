"""Any Hugging Face causal model, through its chat template if it has one."""

import re
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import torch

from parlour.arrays import Array
from parlour.decode.causal import CausalModel, steps_agree
from parlour.decode.llama import CausalLlama
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Hypothesis, Stepper
from parlour.errors import InputError
from parlour.learn.sequences.generator import Scored
from parlour.nets.arithmetic import frozen_linear
from parlour.nets.device import CPU, chosen_device
from parlour.nets.hub import load_pretrained, loading
from parlour.nets.llama import is_llama

from .corpus import conversations
from .everyday import PROMPTS
from .recipe import HUB_DECODING, JUDGE
from .talker import Talker, Turns

MAX_PROMPT = 1_024  # tokens
MAX_CHARACTERS = 20 * MAX_PROMPT  # of a turn, that are tokenized at all
SCORED = 200  # pairs, unless a number is asked for


class HubTalker(Talker):
    """A pretrained causal model behind the interface of our own chat models."""

    decoding = HUB_DECODING
    judge = JUDGE
    pool = tuple([prompt] for prompt in PROMPTS)
    max_beams = 96
    max_source_tokens = 2_048

    def __init__(self, name: str) -> None:
        with loading(name) as transformers:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.is_encoder_decoder:
                cause = f"{config.model_type} is an encoder-decoder, and hf: takes causal models"
                raise InputError(f"the model {name!r} cannot chat: {cause}")
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            model = load_pretrained(transformers.AutoModelForCausalLM, name)
        model.requires_grad_(False).to(chosen_device())
        self.context = getattr(config.get_text_config(), "max_position_embeddings", 2 * MAX_PROMPT)
        self.max_prompt = min(MAX_PROMPT, self.context // 2)
        added = self.tokenizer.added_tokens_decoder.values()
        self.special = re.compile(
            "|".join(re.escape(token.content) for token in added if token.special) or "$^"
        )
        with loading(name, "cannot chat"), torch.inference_mode():
            self.ends = self._end_tokens(model.generation_config.eos_token_id)
            self.model = self._frozen(model, transformers.pytorch_utils.Conv1D)

    def _frozen(self, model: Any, transposed: Any) -> CausalModel | CausalLlama:
        """Return the model in its fastest form, checked against a plain forward pass."""
        frozen: CausalModel | CausalLlama = CausalModel(model, self.ends)
        text = self.numbers(["Hello there, how are you?"])
        (wanted,) = frozen.log_probs(torch.from_numpy(text), 1)
        if is_llama(model.config) and model.device == CPU:
            frozen = CausalLlama(model, self.ends)
        else:
            _freeze_linear_layers(model, transposed)
        if not steps_agree(frozen.start, text, wanted):
            name = type(model).__name__
            raise ValueError(f"{name} answers otherwise in a padded batch than alone")
        return frozen

    def _end_tokens(self, configured: int | list[int] | None) -> tuple[int, ...]:
        """Return the tokens that end a reply, first the one that the chat template ends it with."""
        if configured is None:
            configured = self.tokenizer.eos_token_id
        if configured is None:
            raise ValueError("it has no end token")
        ends = np.atleast_1d(configured).tolist()
        closing = []
        if self.tokenizer.chat_template:
            reply = "A whole reply."
            text = self.tokenizer.apply_chat_template(_messages(["Hello", reply]), tokenize=False)
            after = self.tokenizer.encode(text.rpartition(reply)[2], add_special_tokens=False)
            closing = [token for token in after if token in ends]
        return tuple(dict.fromkeys([*closing, *ends]))

    def numbers(self, source: Turns) -> Array:
        """Tokenize a prompt. If too long it loses its oldest exchanges, then its beginning."""
        first_of_users = (len(source) + 1) % 2
        turns = [self._plain(turn[-MAX_CHARACTERS:]) for turn in source[first_of_users:]]
        tokens = self._templated(turns)
        while len(tokens) > self.max_prompt and turns != [""]:
            turns = turns[2:] or [turns[0][len(turns[0]) // 8 + 1 :]]
            tokens = self._templated(turns)
        return np.array(tokens or [self.ends[0]])

    def _plain(self, text: str) -> str:
        """Remove special tokens, so that what a person types cannot pass for the template's."""
        while self.special.search(text) and text:
            text = self.special.sub(" ", text)
        return text

    def _templated(self, turns: list[str]) -> list[int]:
        if not self.tokenizer.chat_template:
            return self.tokenizer("\n".join(turns), verbose=False)["input_ids"]
        return self.tokenizer.apply_chat_template(
            _messages(turns), add_generation_prompt=True, return_dict=False
        )

    def limit(self, source_length: int, decoding: Decoding) -> int:
        return min(decoding.most_tokens, self.context - self.max_prompt)

    def start(self, sources: Sequence[Array], decoding: Decoding) -> Stepper:
        return self.model.start(sources)

    def worded(self, source: Turns, hypothesis: Hypothesis) -> str:
        return self.tokenizer.decode(hypothesis.tokens, skip_special_tokens=True).strip()

    def evaluate(
        self, data: Sequence[Path], most: int | None, decoding: Decoding, seed: int
    ) -> Scored:
        """Score it on the pairs that a run of ours, trained on this data, would be scored on."""
        dataset = conversations(data)
        scored = self.score(dataset, dataset.test[: most or SCORED], decoding, seed)
        return scored.labelled(self.measure, data, decoding)

    @torch.inference_mode()
    def losses(self, prompts: Sequence[Turns], replies: Sequence[str]) -> Array:
        return np.array([self._loss(*pair) for pair in zip(prompts, replies, strict=True)])

    def _loss(self, prompt: Turns, reply: str) -> tuple[float, int]:
        gap = "" if self.tokenizer.chat_template else "\n"
        tokens = self.tokenizer.encode(gap + self._plain(reply), add_special_tokens=False)
        targets = torch.tensor([*tokens, self.ends[0]][: self.max_prompt])
        fed = torch.cat([torch.from_numpy(self.numbers(prompt)), targets[:-1]])
        log_probs = self.model.log_probs(fed, len(targets))
        loss = torch.nn.functional.nll_loss(
            log_probs, targets.to(log_probs.device), reduction="sum"
        )
        return loss.item(), len(targets)


def _messages(turns: Turns) -> list[dict[str, str]]:
    roles = cycle(["user", "assistant"])
    return [{"role": role, "content": turn} for role, turn in zip(roles, turns, strict=False)]


def _freeze_linear_layers(model: Any, transposed: Any) -> None:
    """Swap each linear layer for a faster one. GPT-2's own kind keeps its weight transposed."""
    for layer in model.modules():
        if type(layer) in (torch.nn.Linear, transposed):
            weight = layer.weight.T if type(layer) is transposed else layer.weight
            layer.forward = frozen_linear(weight, layer.bias, torch.float32)
