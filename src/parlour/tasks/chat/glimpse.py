"""The glimpse model (Shao et al., 2017): write K tokens, hand them to the encoder, begin again.

The encoder reads forwards only, so in decoding it goes on from where it stopped.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from parlour.corpora.vocabulary import END, START, UNKNOWN
from parlour.decode.recurrent import FrozenDecoder, RecurrentStepper
from parlour.decode.stepper import by_beam
from parlour.learn.sequences.batches import SequenceExample
from parlour.nets.decoder import Encoded
from parlour.nets.layers import LSTM, LockedDropout

OPENING = UNKNOWN  # subwords need no such token; it opens every prompt, so that none is empty
EMBEDDING_SCALE = 0.5


def glimpses(prompt: Sequence[int], reply: Sequence[int], length: int) -> Iterator[SequenceExample]:
    """`reply` is y_1 to y_T. A length of T or more gives plain seq2seq's one example."""
    y = [START, *reply]
    for offset in range(0, len(reply), length):
        source = np.array([OPENING, *prompt, *y[:offset], END])[:, None]
        yield SequenceExample(source, y[offset + 1 : offset + 1 + length], first=y[offset])


class GlimpseEncoder(nn.Module):
    """The encoder. Its states include their token's embedding, so that attention can copy it."""

    def __init__(self, embedding: nn.Embedding, dropout: float) -> None:
        super().__init__()
        self.embedding = embedding
        self.dropout = LockedDropout(dropout)
        self.lstm = LSTM(embedding.embedding_dim, embedding.embedding_dim)

    def embed(self, tokens: Tensor) -> Tensor:
        """Embeddings of one length, as the output layer shares and stretches them."""
        normalised = nn.functional.rms_norm(self.embedding(tokens), [self.lstm.input_size])
        return normalised * EMBEDDING_SCALE

    def forward(self, sources: Tensor, lengths: Tensor) -> Encoded:
        embedded = self.dropout(self.embed(sources[..., 0]))
        states = self.lstm(embedded)[0] + embedded
        return Encoded(states[torch.arange(len(states)), lengths - 1], states, lengths)


class GlimpseStepper(RecurrentStepper):
    """An input's beams share its prompt's states. Each has its own of the reply and the end."""

    def __init__(
        self,
        frozen: FrozenDecoder,
        reader: GlimpseEncoder,
        prompts: Tensor,
        lengths: Tensor,
        length: int,
    ) -> None:
        self.reader = reader
        self.length = length
        embedded = reader.embed(prompts)
        packed = nn.utils.rnn.pack_padded_sequence(embedded, lengths.cpu(), True, False)
        read, reading = reader.lstm(packed)
        states = nn.utils.rnn.pad_packed_sequence(read, batch_first=True)[0] + embedded
        encoded = Encoded(states[:, 0], states, lengths)  # each glimpse has its own summary
        super().__init__(frozen, encoded, torch.full_like(lengths, START))
        self.reading = [state.transpose(0, 1) for state in reading]  # [inputs, beams, width]
        self.unread = prompts.new_empty(len(prompts), 1, 0)
        self._begin_glimpse()

    def feed(self, tokens: Tensor) -> None:
        if self.unread.shape[2] == self.length:
            self.said = self.said and self.said.map(lambda states: states[:, :, :-1])  # the end
            states, self.reading = self._read(self.unread)
            self.remember(states)
            self.unread = self.unread[..., :0]
            self._begin_glimpse()
        self.unread = torch.cat([self.unread, tokens[..., None]], 2)
        super().feed(tokens)

    def _begin_glimpse(self) -> None:
        inputs, beams, _ = self.unread.shape
        end = self._read(self.unread.new_full((inputs, beams, 1), END))[0]
        self.remember(end)
        self.restart(end.flatten(0, 2), inputs, beams)

    def _read(self, tokens: Tensor) -> tuple[Tensor, list[Tensor]]:
        shape = tokens.shape[:2]
        embedded = self.reader.embed(tokens)
        before = tuple(state.flatten(0, 1)[None].contiguous() for state in self.reading)
        states, after = self.reader.lstm(embedded.flatten(0, 1), before)
        reading = [state[0].unflatten(0, shape) for state in after]
        return states.unflatten(0, shape) + embedded, reading

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        own = by_beam(inputs, beams, self.unread.shape[1])
        self.reading = list(map(own, self.reading))
        self.unread = own(self.unread)
        super().reorder(inputs, beams)
