"""The recurrent decoder as a stepper: one token at a time, without gradients."""

import math

import torch
from torch import Tensor

from parlour.corpora.vocabulary import END
from parlour.nets.arithmetic import Linear, autocast, frozen_linear
from parlour.nets.decoder import Decoder, Encoded

from .stepper import of_beams, of_inputs


class FrozenDecoder:
    """A decoder's weights as they are now, laid out for about so many tokens' worth of steps."""

    def __init__(
        self, decoder: Decoder, dtype: torch.dtype = torch.float32, tokens: float = math.inf
    ) -> None:
        self.decoder, self.dtype = decoder, dtype
        self.from_below, self.from_before = list[Linear](), list[Linear]()
        for below, before, bias, second_bias in decoder.lstm.all_weights:  # type: ignore[misc]
            self.from_below.append(frozen_linear(below, None, dtype))
            self.from_before.append(frozen_linear(before, bias + second_bias, dtype))
        if decoder.attention != "none":
            self.keys = frozen_linear(decoder.keys.weight, None, dtype)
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


class Memory:
    """What attention looks at: [inputs, places, width], or per beam [inputs, beams, places, width]."""

    def __init__(self, frozen: FrozenDecoder, values: Tensor) -> None:
        self.frozen, self.values, self.keys = frozen, values, frozen.keys(values)

    def extend(self, values: Tensor) -> None:
        self.values = torch.cat([self.values, values], -2)
        self.keys = torch.cat([self.keys, self.frozen.keys(values)], -2)


class RecurrentStepper:
    ends: tuple[int, ...] = (END,)

    def __init__(self, frozen: FrozenDecoder, encoded: Encoded, first: Tensor) -> None:
        self.frozen, self.first, self.decoder = frozen, first, frozen.decoder
        self.restart(encoded.summary, len(first))
        self.source: Memory | None = None
        self.said: Memory | None = None  # each beam's own
        if encoded.states is None or encoded.lengths is None:
            return
        states = encoded.states.to(frozen.dtype)
        if self.decoder.attention != "none":
            self.source, self.padding = Memory(frozen, states), encoded.padding().to(frozen.dtype)
        if self.decoder.advances is not None:
            self.aligned = frozen.from_below[0](states.flatten(0, 1))
            self.cursor = torch.arange(len(states))[:, None] * states.shape[1]
            self.last_place = self.cursor + encoded.lengths[:, None] - 1

    def restart(self, summary: Tensor | None, inputs: int, beams: int = 1) -> None:
        with autocast(self.frozen.dtype):
            states = self.decoder.first_state(summary, inputs * beams)
        self.hidden, self.cell = (
            list(state.to(self.frozen.dtype).unflatten(1, (inputs, beams))) for state in states
        )

    def step(self, tokens: Tensor) -> Tensor:
        return self.logits(self.readout(tokens)).log_softmax(-1, dtype=torch.float32)

    def logits(self, readout: Tensor) -> Tensor:
        return self.frozen.output(readout)

    def readout(self, tokens: Tensor) -> Tensor:
        """A step short of the output layer."""
        frozen, gates = self.frozen, self.frozen.gates_of(tokens)
        if self.decoder.advances is not None:
            self.cursor = (self.cursor + self.decoder.advances[tokens]).minimum(self.last_place)
            gates += torch.embedding(self.aligned, self.cursor)
        for layer, from_before in enumerate(frozen.from_before):
            if layer:
                gates = frozen.from_below[layer](self.hidden[layer - 1])
            gates += from_before(self.hidden[layer])
            candidate = gates.chunk(4, -1)[2].tanh()
            write, keep, _, show = gates.sigmoid_().chunk(4, -1)
            self.cell[layer] = (keep * self.cell[layer]).addcmul_(write, candidate)
            self.hidden[layer] = self.cell[layer].tanh().mul_(show)
        output = self.hidden[-1]
        if self.source is None:
            return output
        context = self._attend(self.source, output)
        if self.decoder.attention == "source and target":
            self.remember(output[:, :, None])
        return frozen.blend(torch.cat([output, context], -1)).tanh_()

    def remember(self, states: Tensor) -> None:
        if self.said is None:
            self.said = Memory(self.frozen, states)
        else:
            self.said.extend(states)

    def _attend(self, source: Memory, query: Tensor) -> Tensor:
        scores = torch.baddbmm(self.padding, query, source.keys.mT)
        if self.said is None:
            return scores.softmax(-1) @ source.values
        own_scores = (query[:, :, None] @ self.said.keys.mT)[:, :, 0]
        weights = torch.cat([scores, own_scores], -1).softmax(-1)
        shared, own = weights.tensor_split([scores.shape[2]], -1)
        return shared @ source.values + (own[:, :, None] @ self.said.values)[:, :, 0]

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        self.hidden = [of_beams(state, inputs, beams) for state in self.hidden]
        self.cell = [of_beams(state, inputs, beams) for state in self.cell]
        if source := self.source:
            source.keys, source.values = (
                of_inputs(s, inputs) for s in (source.keys, source.values)
            )
            self.padding = of_inputs(self.padding, inputs)
        if said := self.said:
            said.keys, said.values = (of_beams(s, inputs, beams) for s in (said.keys, said.values))
        if self.decoder.advances is not None:
            self.cursor = of_beams(self.cursor, inputs, beams)
            self.last_place = of_inputs(self.last_place, inputs)
