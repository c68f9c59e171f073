"""Any Hugging Face causal model, through its chat template if it has one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from parlour.arrays import Array
from parlour.decode.causal import CausalStepper
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Hypothesis, Stepper
from parlour.learn.sequences.generator import Scored
from parlour.nets.arithmetic import frozen_linear
from parlour.nets.device import chosen_device
from parlour.nets.hub import WEIGHTS, loading

from .corpus import conversations
from .everyday import PROMPTS
from .recipe import HUB_DECODING, JUDGE
from .talker import Talker, Turns

MAX_PROMPT = 1_024  # tokens
SCORED = 200  # pairs, unless a number is asked for


class HubTalker(Talker):
    decoding, judge, pool = HUB_DECODING, JUDGE, tuple([prompt] for prompt in PROMPTS)
    most_beams, most_places = 96, 2_048

    def __init__(self, name: str) -> None:
        with loading(name) as transformers:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            build = transformers.AutoModelForCausalLM
            self.model = build.from_pretrained(name, dtype=torch.float32, **WEIGHTS).eval()
        _freeze(self.model.to(chosen_device()), transformers.pytorch_utils.Conv1D)
        ends = self.model.generation_config.eos_token_id
        self.ends = tuple(
            np.atleast_1d(self.tokenizer.eos_token_id if ends is None else ends).tolist()
        )
        self.places = getattr(self.model.config, "max_position_embeddings", 2 * MAX_PROMPT)
        self.most_prompt = min(MAX_PROMPT, self.places // 2)
        added = self.tokenizer.added_tokens_decoder.values()
        self.special = re.compile(
            "|".join(re.escape(t.content) for t in added if t.special) or "$^"
        )

    def numbers(self, source: Turns) -> Array:
        """A long conversation loses its oldest exchanges, and then a long turn its beginning."""
        turns = [self._plain(turn[-20 * MAX_PROMPT :]) for turn in source[(len(source) + 1) % 2 :]]
        while len(tokens := self._templated(turns)) > self.most_prompt and turns != [""]:
            turns = turns[2:] or [turns[0][len(turns[0]) // 8 + 1 :]]
        return np.array(tokens or [self.ends[0]])

    def _plain(self, text: str) -> str:
        """What a person types must not pass for the template's own marks."""
        while self.special.search(text) and text:
            text = self.special.sub(" ", text)
        return text

    def _templated(self, turns: list[str]) -> list[int]:
        if not self.tokenizer.chat_template:
            return self.tokenizer("\n".join(turns), verbose=False)["input_ids"]
        messages = [
            {"role": "assistant" if number % 2 else "user", "content": turn}
            for number, turn in enumerate(turns)
        ]
        return self.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False
        )

    def limit(self, source_length: int, decoding: Decoding) -> int:
        return min(decoding.most_tokens, self.places - self.most_prompt)

    def start(self, sources: Sequence[Array], decoding: Decoding) -> Stepper:
        return CausalStepper(self.model, sources, self.ends)

    def worded(self, source: Turns, hypothesis: Hypothesis) -> str:
        return self.tokenizer.decode(hypothesis.tokens, skip_special_tokens=True).strip()

    def evaluate(
        self, data: Sequence[Path], most: int | None, decoding: Decoding, seed: int
    ) -> Scored:
        """On the pairs that a run of ours, trained on this data, would be scored on."""
        shelf = conversations(data)
        scored = self.score(shelf, shelf.test[: most or SCORED], decoding, seed)
        return scored.labelled(self.measure, data, decoding)

    @torch.inference_mode()
    def losses(self, prompts: Sequence[Turns], replies: Sequence[str]) -> Array:
        totals, gap = [], "" if self.tokenizer.chat_template else "\n"
        for prompt, reply in zip(prompts, replies, strict=True):
            said = self.tokenizer(gap + self._plain(reply), add_special_tokens=False)["input_ids"]
            said = torch.tensor([*said, self.ends[0]][: self.most_prompt])
            tokens = torch.cat([torch.from_numpy(self.numbers(prompt)), said[:-1]])
            tokens, said = tokens.to(self.model.device), said.to(self.model.device)
            logits = self.model(tokens[None], use_cache=False, logits_to_keep=len(said)).logits
            loss = torch.nn.functional.cross_entropy(logits[0, -len(said) :], said, reduction="sum")
            totals.append((loss.item(), len(said)))
        return np.array(totals)


def _freeze(model: Any, transposed: Any) -> None:
    for layer in model.modules():
        if type(layer) in (torch.nn.Linear, transposed):
            weight = layer.weight.T if type(layer) is transposed else layer.weight
            layer.forward = frozen_linear(weight, layer.bias, torch.float32)
