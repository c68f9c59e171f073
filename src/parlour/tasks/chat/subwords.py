"""Byte-pair subwords, which spell any script, and a corpus stored in them."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from parlour.arrays import Array
from parlour.corpora.cache import cached
from parlour.corpora.dataset import Dataset
from parlour.corpora.ragged import Rows, writing_rows
from parlour.corpora.vocabulary import END, SPECIAL
from parlour.errors import needs_extra

from .corpus import prompt_and_reply

with needs_extra("chat"):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

LONGEST = 12  # characters in a subword, so that text can be cut before it is encoded


def learn_subwords(texts: Iterable[str], size: int) -> str:
    """The special tokens stay outside the tokeniser, so that no text can spell one."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size - len(SPECIAL),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        min_frequency=2,
        max_token_length=LONGEST,
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer.to_str()


class Subwords:
    """The tokeniser, with the lengths that prompts and replies are cut to."""

    def __init__(self, stored: str, turns: int, prompt_tokens: int, reply_tokens: int) -> None:
        self.tokenizer = Tokenizer.from_str(stored)
        self.key = (stored, turns, prompt_tokens, reply_tokens)
        self.turns = turns
        self.prompt_tokens = prompt_tokens
        self.reply_tokens = reply_tokens

    def __len__(self) -> int:
        return self.tokenizer.get_vocab_size() + len(SPECIAL)

    def _encode(self, texts: list[str]) -> list[Array]:
        encodings = self.tokenizer.encode_batch_fast(texts)
        return [np.array(encoding.ids, np.int64) + len(SPECIAL) for encoding in encodings]

    def prompts(self, prompts: Sequence[Sequence[str]]) -> list[Array]:
        """The last tokens of each prompt's last turns."""
        limit = self.prompt_tokens
        texts = ["\n ".join(turns[-self.turns :])[-limit * LONGEST :] for turns in prompts]
        return [tokens[-limit:] for tokens in self._encode(texts)]

    def replies(self, replies: Sequence[str]) -> list[Array]:
        """One that is cut has no end token."""
        limit = self.reply_tokens
        encoded = self._encode([reply[: limit * LONGEST] for reply in replies])
        return [np.append(tokens, END)[:limit] for tokens in encoded]

    def text(self, tokens: Iterable[int]) -> str:
        """Decode tokens to one line."""
        return " ".join(self.tokenizer.decode([token - len(SPECIAL) for token in tokens]).split())


class Shards:
    """Every pair of a corpus as tokens, encoded once and then memory-mapped."""

    def __init__(self, dataset: Dataset, subwords: Subwords) -> None:
        def fill(folder: Path) -> None:
            pairs = map(prompt_and_reply, dataset.texts())
            with (
                writing_rows(folder / "prompts") as add_prompt,
                writing_rows(folder / "replies") as add_reply,
            ):
                while chunk := list(islice(pairs, 4_096)):
                    for tokens in subwords.prompts([prompt for prompt, _ in chunk]):
                        add_prompt(tokens.astype("<u2").tobytes())
                    for tokens in subwords.replies([reply for _, reply in chunk]):
                        add_reply(tokens.astype("<u2").tobytes())

        folder = cached((dataset.facts["digest"], subwords.key), (), fill)
        self.prompts = Rows(folder / "prompts")
        self.replies = Rows(folder / "replies")

    def __getitem__(self, row: int) -> tuple[list[int], list[int]]:
        return self.prompts[row].view("<u2").tolist(), self.replies[row].view("<u2").tolist()
