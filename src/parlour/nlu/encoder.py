"""The pretrained encoder's files: its tokenizer, its word vectors and its layers."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from parlour.arrays import Array
from parlour.errors import InputError, malformed

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "config.json", "model.safetensors")
_WORD_VECTORS = "embeddings.word_embeddings.weight"
# BERT numbers its words by frequency, so "the", "of" and the like all come before this one.
_FIRST_CONTENT_WORD = "where"


class PretrainedEncoder:
    """A BERT encoder, by its hub name or folder."""

    def __init__(self, name: str) -> None:
        self.folder = _folder_of(name)
        self.tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.word_vectors = self.tensor(_WORD_VECTORS)
        vocabulary = self.tokenizer.get_vocab()
        with malformed(f"{name}: not an uncased English BERT encoder"):
            self.separator: int = vocabulary["[SEP]"]
            self._first_content_word: int = vocabulary[_FIRST_CONTENT_WORD]
        self.pieces = lru_cache(50_000)(self._pieces)
        self.vector = lru_cache(20_000)(self._vector)

    def tensor(self, name: str) -> Array:
        """Read one of the pretrained parameters."""
        with safe_open(self.folder / "model.safetensors", "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def is_function_word(self, word: str) -> bool:
        """Whether a lower-case word is too common to name anything."""
        number = self.tokenizer.token_to_id(word)
        return number is not None and number <= self._first_content_word and word.isalpha()

    def rarity(self, word: str) -> float:
        """From 0 for the commonest words to 1 for one that is not in the vocabulary."""
        number = self.tokenizer.token_to_id(word)
        if number is None:
            return 1.0
        return float(np.log(max(1, number - self._first_content_word))) / 12

    def _pieces(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def _vector(self, text: str) -> Array:
        """The direction of the mean of its word vectors."""
        return unit_length(self.word_vectors[self.pieces(text)].sum(axis=0))


def unit_length(vector: Array) -> Array:
    """Scale a vector to length one. Zero stays zero."""
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-6), np.float32)


@cache
def open_encoder(name: str = ENCODER) -> PretrainedEncoder:
    """Load an encoder once for the process."""
    return PretrainedEncoder(name)


def _folder_of(name: str) -> Path:
    """Find the files, and ask the hub only if the cache lacks them."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    cached = [try_to_load_from_cache(name, file) for file in _FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    return _download(name)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(name, file) for file in _FILES]
    except (OSError, ValueError):
        raise InputError(
            f"reading text needs the encoder {name}, which is not cached and could not be "
            f"downloaded; when online, run: hf download {name} {' '.join(_FILES)}"
        ) from None
    return Path(paths[0]).parent
