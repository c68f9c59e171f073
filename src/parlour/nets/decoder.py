"""The recurrent decoder that every generating model shares.

Attention reads the LSTM's output and is not fed back into it, so a known sequence takes one call.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from .layers import LSTM, LockedDropout

Attention = Literal["none", "source", "source and target"]


@dataclass(frozen=True)
class Encoded:
    """What an encoder hands to the decoder. Shapes are [inputs, places, width]."""

    summary: Tensor | None  # [inputs, width]; sets the first state
    states: Tensor  # attended to, or read at the cursor
    lengths: Tensor  # [inputs]; the places that are not padding

    def padding(self) -> Tensor:
        """Return what to add to attention's scores to hide padding: [inputs, 1, places]."""
        places = torch.arange(self.states.shape[1], device=self.states.device)
        is_padding = places >= self.lengths[:, None, None]
        return torch.where(is_padding, -torch.inf, 0.0)


class Decoder(nn.Module):
    """An LSTM that predicts the next token, with or without attention.

    With `advances`, each step also reads the encoder's state at a cursor, which each token that is
    fed moves on by its entry there. Attention's scores are multiplied by `sharpness`.
    """

    advances: Tensor | None

    def __init__(
        self,
        vocabulary: int,
        width: int,
        layers: int = 1,
        dropout: float = 0.0,
        attention: Attention = "none",
        advances: Tensor | None = None,
        summarised: bool = True,
        sharpness: float = 1.0,
    ) -> None:
        super().__init__()
        self.attention = attention
        self.sharpness = sharpness
        self.register_buffer("advances", advances, persistent=False)
        self.embedding = nn.Embedding(vocabulary, width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.bridge = nn.Linear(width, 2 * layers * width) if summarised else None
        self.lstm = LSTM(width, width, layers)
        if attention != "none":
            self.keys = nn.Linear(width, width, bias=False)
            self.blend = nn.Linear(2 * width, width)
        self.dropout = LockedDropout(dropout)
        self.output = nn.Linear(width, vocabulary)

    def first_state(self, summary: Tensor | None, inputs: int) -> tuple[Tensor, Tensor]:
        """Return the LSTM's first hidden state and cell, each [layers, inputs, width]."""
        shape = (2, self.lstm.num_layers, self.lstm.hidden_size)
        if self.bridge is None:
            state = self.output.weight.new_zeros(inputs, *shape)
        else:
            state = self.bridge(summary).view(inputs, *shape)
        hidden, cell = state.permute(1, 2, 0, 3).contiguous()
        return hidden.tanh(), cell

    def forward(self, encoded: Encoded, fed: Tensor) -> Tensor:
        """Return the logits of the token after each that is fed: [inputs, steps, vocabulary]."""
        inputs = self.embedding(fed)
        if self.advances is not None:
            cursor = self.advances[fed].cumsum(1).minimum(encoded.lengths[:, None] - 1)
            inputs = inputs + encoded.states.gather(1, cursor[..., None].expand_as(inputs))
        outputs, _ = self.lstm(self.dropout(inputs), self.first_state(encoded.summary, len(fed)))
        if self.attention != "none":
            context = self._attend(encoded, outputs)
            outputs = self.blend(torch.cat([outputs, context], -1)).tanh()
        return self.output(self.dropout(outputs))

    def _attend(self, encoded: Encoded, outputs: Tensor) -> Tensor:
        memory = encoded.states
        mask = encoded.padding()
        if self.attention == "source and target":
            inputs, steps, _ = outputs.shape
            causal_mask = mask.new_full((inputs, steps, steps), -torch.inf).triu()
            memory = torch.cat([memory, outputs], 1)
            mask = torch.cat([mask.expand(-1, steps, -1), causal_mask], -1)
        scores = outputs @ self.keys(memory).mT * self.sharpness + mask
        return scores.softmax(-1) @ memory


class EncoderDecoder(nn.Module):
    """A whole model. Its encoder turns padded sources and their lengths into an `Encoded`."""

    def __init__(self, encoder: nn.Module, decoder: Decoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.decoder = decoder
