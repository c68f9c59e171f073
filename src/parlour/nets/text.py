"""A pretrained text encoder, by hub name or folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from parlour.arrays import Array

from .arithmetic import autocast, dtype_of
from .device import chosen_device, device_of, sent
from .hub import WEIGHTS, loading

Text = str | tuple[str, str]
CHUNK_TOKENS = 512  # texts of like length are padded together, this many tokens at a time


class TextEncoder(nn.Module):
    def __init__(self, model: Any, tokenizer: Any, most_tokens: int) -> None:
        super().__init__()
        self.model: Any = model.eval()  # one pass over the data needs no dropout
        self.tokenizer, self.most_tokens = tokenizer, most_tokens
        self.width: int = self.model.config.hidden_size
        self.model.get_input_embeddings().requires_grad_(False)

    @classmethod
    def open(cls, name: str, most_tokens: int, pretrained: bool = True) -> "TextEncoder":
        with loading(name) as transformers:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            build: Any = transformers.AutoModel
            if pretrained:
                model = build.from_pretrained(name, dtype=torch.float32, **WEIGHTS)
            else:
                model = build.from_config(config, dtype=torch.float32)
        model.set_attn_implementation("eager")  # twice as fast to train on short texts on a CPU
        model.pooler = None  # never read, and random in some checkpoints
        return cls(model.to(chosen_device()), tokenizer, most_tokens)

    def describe_in(self, folder: Path) -> None:
        """Save all but the weights, so that `open(folder, pretrained=False)` needs no hub."""
        self.model.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def forward(self, texts: Sequence[Text], pooling: Literal["mean", "first"]) -> Tensor:
        tokens = self.tokenizer(list(texts), truncation=True, max_length=self.most_tokens)
        lengths = [len(ids) for ids in tokens["input_ids"]]
        order = sorted(range(len(texts)), key=lengths.__getitem__, reverse=True)
        vectors, start = [], 0
        while start < len(order):
            rows = order[start : start + max(1, CHUNK_TOKENS // lengths[order[start]])]
            start += len(rows)
            chunk = {key: [part[row] for row in rows] for key, part in tokens.items()}
            padded = self.tokenizer.pad(chunk, return_tensors="pt").to(device_of(self))
            with autocast(dtype_of("auto")):
                states = self.model(**padded).last_hidden_state.float()
            mask = padded["attention_mask"][..., None]
            vectors.append(
                (states * mask).sum(1) / mask.sum(1) if pooling == "mean" else states[:, 0]
            )
        return torch.cat(vectors)[torch.tensor(order).argsort()]


class SentenceVectors:
    """A frozen encoder's vectors, of unit variance, each worked out once.

    Every pass has a shape that the sentence's length alone decides, so that a vector is the same
    to the last bit whatever was asked for before. A resumed run depends on that.
    """

    ROWS, MAX_KEPT = 16, 2**20

    def __init__(self, name: str) -> None:
        self.encoder = TextEncoder.open(name, CHUNK_TOKENS // self.ROWS).to(dtype_of("auto"))
        self.width, self.known = self.encoder.width, dict[str, Array]()

    def __call__(self, texts: Sequence[str]) -> Tensor:
        self.learn(texts)
        vectors = np.array([self.known[text] for text in texts], np.float16)
        return sent(vectors.reshape(-1, self.width), device_of(self.encoder)).float()

    @torch.inference_mode()
    def learn(self, texts: Sequence[str]) -> None:
        if len(self.known) > self.MAX_KEPT:
            self.known.clear()
        if not (texts := [text for text in dict.fromkeys(texts) if text not in self.known]):
            return
        encoder, by_length = self.encoder, dict[int, list[str]]()
        tokens = encoder.tokenizer(texts, truncation=True, max_length=encoder.most_tokens)
        for text, ids in zip(texts, tokens["input_ids"], strict=True):
            by_length.setdefault(len(ids), []).append(text)
        for alike in by_length.values():
            for start in range(0, len(alike), self.ROWS):
                some = alike[start : start + self.ROWS]
                vectors = encoder((some * self.ROWS)[: self.ROWS], "mean")
                vectors = nn.functional.layer_norm(vectors, [self.width]).half().numpy(force=True)
                self.known.update(zip(some, vectors, strict=False))
