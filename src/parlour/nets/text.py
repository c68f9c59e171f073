"""A pretrained text encoder, by hub name or folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from parlour.arrays import Array

from .arithmetic import autocast, dtype_of
from .buckets import length_buckets
from .device import chosen_device, device_of, to_device
from .hub import load_pretrained, loading

Text = str | tuple[str, str]
Pooling = Literal["mean", "first"]
CHUNK_TOKENS = 512  # texts of like length are padded together, this many tokens at a time


class TextEncoder(nn.Module):
    """Turns texts, or pairs of texts, into vectors. Its token embeddings are not trained."""

    def __init__(self, model: Any, tokenizer: Any, max_tokens: int) -> None:
        super().__init__()
        self.model: Any = model.eval()  # one pass over the data needs no dropout
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.width: int = self.model.config.hidden_size
        self.model.get_input_embeddings().requires_grad_(False)

    @classmethod
    def open(cls, name: str, max_tokens: int, pretrained: bool = True) -> "TextEncoder":
        """Load a model, or only its architecture. Of a model like T5, it takes the encoder."""
        with loading(name) as transformers:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            auto_class: Any = transformers.AutoModel
            if type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:
                auto_class = transformers.AutoModelForTextEncoding
            if pretrained:
                model = load_pretrained(auto_class, name)
            else:
                model = auto_class.from_config(config, dtype=torch.float32)
        model.set_attn_implementation("eager")  # twice as fast to train on short texts on a CPU
        model.pooler = None  # never read, and random in some checkpoints
        model.to(chosen_device())
        with loading(name, "cannot encode text"), torch.no_grad():
            encoder = cls(model, tokenizer, max_tokens)
            encoder(["Hello"], "mean")
        return encoder

    def describe_in(self, folder: Path) -> None:
        """Save all but the weights, so that `open(folder, pretrained=False)` needs no hub."""
        self.model.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def tokenize(self, texts: Sequence[Text]) -> Any:
        """Return the tokens of each text, cut to the limit and not padded."""
        return self.tokenizer(list(texts), truncation=True, max_length=self.max_tokens)

    def forward(self, texts: Sequence[Text], pooling: Pooling) -> Tensor:
        """Return [texts, width]: the mean of each text's states, or its first."""
        tokens = self.tokenize(texts)
        lengths = [len(ids) for ids in tokens["input_ids"]]
        buckets = list(length_buckets(lengths, len(texts), CHUNK_TOKENS))
        vectors = []
        for rows in buckets:
            chunk = {key: [part[row] for row in rows] for key, part in tokens.items()}
            vectors.append(self._pooled(chunk, pooling))
        return torch.cat(vectors)[torch.from_numpy(np.concatenate(buckets).argsort())]

    def _pooled(self, tokens: dict[str, list[list[int]]], pooling: Pooling) -> Tensor:
        padded = self.tokenizer.pad(tokens, padding_side="right", return_tensors="pt")
        padded = padded.to(device_of(self))
        with autocast(dtype_of("auto")):
            states = self.model(**padded).last_hidden_state.float()
        if pooling == "first":
            return states[:, 0]
        mask = padded["attention_mask"][..., None]
        return (states * mask).sum(1) / mask.sum(1)


class SentenceVectors:
    """A frozen encoder's vectors, of unit variance, each computed once.

    Every pass has a shape that the sentence's length alone decides, so that a vector is the same
    to the last bit whatever was asked for before. A resumed run depends on that.
    """

    ROWS = 16  # in every pass
    MAX_KEPT = 2**20

    def __init__(self, name: str) -> None:
        self.encoder = TextEncoder.open(name, CHUNK_TOKENS // self.ROWS).to(dtype_of("auto"))
        self.width = self.encoder.width
        self.known: dict[str, Array] = {}

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Return [texts, width]."""
        self.learn(texts)
        vectors = np.array([self.known[text] for text in texts], np.float16)
        return to_device(vectors.reshape(-1, self.width), device_of(self.encoder)).float()

    @torch.inference_mode()
    def learn(self, texts: Sequence[str]) -> None:
        """Compute and keep the vectors of those texts that are new."""
        if len(self.known) > self.MAX_KEPT:
            self.known.clear()
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        if not new:
            return
        by_length: defaultdict[int, list[str]] = defaultdict(list)
        for text, ids in zip(new, self.encoder.tokenize(new)["input_ids"], strict=True):
            by_length[len(ids)].append(text)
        for alike in by_length.values():
            for start in range(0, len(alike), self.ROWS):
                batch = alike[start : start + self.ROWS]
                filled = (batch * self.ROWS)[: self.ROWS]
                vectors = nn.functional.layer_norm(self.encoder(filled, "mean"), [self.width])
                self.known.update(zip(batch, vectors.half().numpy(force=True), strict=False))
