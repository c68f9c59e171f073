"""The recurrent decoder as a stepper: one token at a time, without gradients."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from parlour.corpora.vocabulary import END
from parlour.nets.arithmetic import Linear, autocast, frozen_linear, tanh
from parlour.nets.decoder import Decoder, Encoded
from parlour.nets.recurrence import lstm_cell

from .stepper import by_beam, of_inputs


class FrozenDecoder:
    """A decoder's weights as they are now, laid out for fast steps.

    If more `tokens` will be fed than the vocabulary has, each one's gates are computed in advance.
    """

    def __init__(
        self, decoder: Decoder, dtype: torch.dtype = torch.float32, tokens: float = math.inf
    ) -> None:
        self.decoder = decoder
        self.dtype = dtype
        self.from_below: list[Linear] = []  # each layer's input weights
        self.from_before: list[Linear] = []  # and its recurrent weights
        for below, before, bias, second_bias in decoder.lstm.all_weights:
            self.from_below.append(frozen_linear(below, None, dtype))
            self.from_before.append(frozen_linear(before, bias + second_bias, dtype))
        if decoder.attention != "none":
            self.keys = frozen_linear(decoder.keys.weight * decoder.sharpness, None, dtype)
            self.blend = frozen_linear(decoder.blend.weight, decoder.blend.bias, dtype)
        self.output = frozen_linear(decoder.output.weight, decoder.output.bias, dtype)
        self.embedding = decoder.embedding.weight.detach()
        self.table = None
        if len(self.embedding) < tokens:
            self.table = self.from_below[0](self.embedding.to(dtype))

    def gates_of(self, tokens: Tensor) -> Tensor:
        """Return these tokens' share of the first layer's gates."""
        if self.table is not None:
            return torch.embedding(self.table, tokens)
        return self.from_below[0](torch.embedding(self.embedding, tokens).to(self.dtype))


@dataclass(frozen=True)
class Memory:
    """What attention looks at: [inputs, places, width], or [inputs, beams, places, width]."""

    keys: Tensor
    values: Tensor

    def map(self, change: Callable[[Tensor], Tensor]) -> "Memory":
        """Apply a function to both the keys and the values."""
        return Memory(change(self.keys), change(self.values))


class RecurrentStepper:
    """Steps a frozen decoder from what an encoder gave."""

    ends: tuple[int, ...] = (END,)

    def __init__(self, frozen: FrozenDecoder, encoded: Encoded, first: Tensor) -> None:
        self.frozen = frozen
        self.decoder = frozen.decoder
        self.first = first
        self.restart(encoded.summary, len(first))
        self.source: Memory | None = None
        self.said: Memory | None = None  # each beam's own
        self.steps = 0
        states = encoded.states.to(frozen.dtype)
        if self.decoder.attention != "none":
            self.source = self._memory(states)
            self.padding = encoded.padding()
        if self.decoder.advances is not None:
            self.aligned = frozen.from_below[0](states.flatten(0, 1))
            self.cursor = torch.arange(len(states), device=states.device)[:, None] * states.shape[1]
            self.last_place = self.cursor + encoded.lengths[:, None] - 1

    def restart(self, summary: Tensor | None, inputs: int, beams: int = 1) -> None:
        """Set each layer's state from a summary of the source, which has a row for each beam."""
        dtype = self.frozen.dtype
        with autocast(dtype):
            hidden, cell = self.decoder.first_state(summary, inputs * beams)
        self.hidden = list(hidden.to(dtype).unflatten(1, (inputs, beams)))
        self.cell = list(cell.to(dtype).unflatten(1, (inputs, beams)))

    def step(self, tokens: Tensor) -> Tensor:
        """Feed a token to each beam, and return the log-probabilities of the next."""
        self.feed(tokens)
        return self.logits().log_softmax(-1, dtype=torch.float32)

    def feed(self, tokens: Tensor) -> None:
        """Advance the LSTM by a token, without paying for the output layer."""
        if self.steps and self.decoder.attention == "source and target":
            self.remember(self.hidden[-1][:, :, None])
        self.steps += 1
        frozen = self.frozen
        gates = frozen.gates_of(tokens)
        if self.decoder.advances is not None:
            moved = self.cursor + self.decoder.advances.take(tokens)
            self.cursor = moved.minimum(self.last_place)
            gates += torch.embedding(self.aligned, self.cursor)
        for layer, from_before in enumerate(frozen.from_before):
            if layer:
                gates = frozen.from_below[layer](self.hidden[layer - 1])
            gates += from_before(self.hidden[layer])
            self.hidden[layer], self.cell[layer] = lstm_cell(gates, self.cell[layer])

    def logits(self, inputs: Tensor | None = None) -> Tensor:
        """Return the next token's logits, for all inputs or only some."""

        def some(state: Tensor) -> Tensor:
            return state if inputs is None else of_inputs(state, inputs)

        output = some(self.hidden[-1])
        if self.source:
            said = self.said.map(some) if self.said else None
            context = _attend(output.float(), self.source.map(some), some(self.padding), said)
            output = tanh(self.frozen.blend(torch.cat([output, context.to(output.dtype)], -1)))
        return self.frozen.output(output)

    def remember(self, states: Tensor) -> None:
        """Add to what each beam attends to."""
        new = self._memory(states)
        if self.said:
            keys = torch.cat([self.said.keys, new.keys], 2)
            values = torch.cat([self.said.values, new.values], 2)
            new = Memory(keys, values)
        self.said = new

    def _memory(self, states: Tensor) -> Memory:
        # Products as small as attention's are faster in fp32.
        return Memory(self.frozen.keys(states).float(), states.float())

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        """Make every state follow the beams."""
        reordered = by_beam(inputs, beams, self.hidden[0].shape[1])
        self.hidden = list(map(reordered, self.hidden))
        self.cell = list(map(reordered, self.cell))
        if self.source:
            self.source = self.source.map(lambda state: of_inputs(state, inputs))
            self.padding = of_inputs(self.padding, inputs)
        if self.said:
            self.said = self.said.map(reordered)
        if self.decoder.advances is not None:
            self.cursor = reordered(self.cursor)
            self.last_place = of_inputs(self.last_place, inputs)


def _attend(query: Tensor, source: Memory, padding: Tensor, said: Memory | None) -> Tensor:
    scores = torch.baddbmm(padding, query, source.keys.mT)
    if said is None:
        return torch.bmm(scores.softmax(-1), source.values)
    own_scores = (query[:, :, None] @ said.keys.mT)[:, :, 0]
    weights = torch.cat([scores, own_scores], -1).softmax(-1)
    shared, own = weights.tensor_split([scores.shape[2]], -1)
    return torch.bmm(shared, source.values) + (own[:, :, None] @ said.values)[:, :, 0]
