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
    """A decoder's weights as they are now, laid out for about so many tokens' worth of steps."""

    def __init__(
        self, decoder: Decoder, dtype: torch.dtype = torch.float32, tokens: float = math.inf
    ) -> None:
        self.decoder, self.dtype = decoder, dtype
        self.from_below, self.from_before = list[Linear](), list[Linear]()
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
        if self.table is not None:
            return torch.embedding(self.table, tokens)
        return self.from_below[0](torch.embedding(self.embedding, tokens).to(self.dtype))


@dataclass(frozen=True)
class Memory:
    """What attention looks at: [inputs, places, width], or [inputs, beams, places, width]."""

    keys: Tensor
    values: Tensor

    def map(self, change: Callable[[Tensor], Tensor]) -> "Memory":
        return Memory(change(self.keys), change(self.values))


class RecurrentStepper:
    ends: tuple[int, ...] = (END,)

    def __init__(self, frozen: FrozenDecoder, encoded: Encoded, first: Tensor) -> None:
        self.frozen, self.first, self.decoder = frozen, first, frozen.decoder
        self.restart(encoded.summary, len(first))
        self.source: Memory | None = None
        self.said: Memory | None = None  # each beam's own
        self.steps = 0
        states = encoded.states.to(frozen.dtype)
        if self.decoder.attention != "none":
            self.source, self.padding = self._memory(states), encoded.padding()
        if self.decoder.advances is not None:
            self.aligned = frozen.from_below[0](states.flatten(0, 1))
            self.cursor = torch.arange(len(states), device=states.device)[:, None] * states.shape[1]
            self.last_place = self.cursor + encoded.lengths[:, None] - 1

    def restart(self, summary: Tensor | None, inputs: int, beams: int = 1) -> None:
        with autocast(self.frozen.dtype):
            states = self.decoder.first_state(summary, inputs * beams)
        self.hidden, self.cell = (
            list(state.to(self.frozen.dtype).unflatten(1, (inputs, beams))) for state in states
        )

    def step(self, tokens: Tensor) -> Tensor:
        self.feed(tokens)
        return self.logits().log_softmax(-1, dtype=torch.float32)

    def feed(self, tokens: Tensor) -> None:
        if self.steps and self.decoder.attention == "source and target":
            self.remember(self.hidden[-1][:, :, None])
        self.steps += 1
        frozen, gates = self.frozen, self.frozen.gates_of(tokens)
        if self.decoder.advances is not None:
            self.cursor = (self.cursor + self.decoder.advances.take(tokens)).minimum(
                self.last_place
            )
            gates += torch.embedding(self.aligned, self.cursor)
        for layer, from_before in enumerate(frozen.from_before):
            if layer:
                gates = frozen.from_below[layer](self.hidden[layer - 1])
            gates += from_before(self.hidden[layer])
            self.hidden[layer], self.cell[layer] = lstm_cell(gates, self.cell[layer])

    def logits(self, inputs: Tensor | None = None) -> Tensor:
        """Of the next token, for all inputs or only some."""

        def some(state: Tensor) -> Tensor:
            return state if inputs is None else of_inputs(state, inputs)

        output = some(self.hidden[-1])
        if self.source:
            said = self.said and self.said.map(some)
            context = _attend(output.float(), self.source.map(some), some(self.padding), said)
            output = tanh(self.frozen.blend(torch.cat([output, context.to(output.dtype)], -1)))
        return self.frozen.output(output)

    def remember(self, states: Tensor) -> None:
        """Add to what each beam attends to."""
        new, old = self._memory(states), self.said
        if old:
            new = Memory(torch.cat([old.keys, new.keys], 2), torch.cat([old.values, new.values], 2))
        self.said = new

    def _memory(self, states: Tensor) -> Memory:
        # Products as small as attention's are faster in fp32.
        return Memory(self.frozen.keys(states).float(), states.float())

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        own = by_beam(inputs, beams, self.hidden[0].shape[1])
        self.hidden, self.cell = list(map(own, self.hidden)), list(map(own, self.cell))
        if self.source:
            self.source = self.source.map(lambda state: of_inputs(state, inputs))
            self.padding = of_inputs(self.padding, inputs)
            self.said = self.said and self.said.map(own)
        if self.decoder.advances is not None:
            self.cursor, self.last_place = own(self.cursor), of_inputs(self.last_place, inputs)


def _attend(query: Tensor, source: Memory, padding: Tensor, said: Memory | None) -> Tensor:
    scores = torch.baddbmm(padding, query, source.keys.mT)
    if said is None:
        return torch.bmm(scores.softmax(-1), source.values)
    own_scores = (query[:, :, None] @ said.keys.mT)[:, :, 0]
    weights = torch.cat([scores, own_scores], -1).softmax(-1)
    shared, own = weights.tensor_split([scores.shape[2]], -1)
    return torch.bmm(shared, source.values) + (own[:, :, None] @ said.values)[:, :, 0]
