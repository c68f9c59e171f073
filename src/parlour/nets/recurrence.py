"""An LSTM over sequences of unequal length, whose input is given as its share of the gates.

A word's share is then a row of a table, and a context's is worked out once however many steps it
lasts. That halves the products of `nn.LSTM`, and none is spent on padding.
"""

from typing import Any

import torch
from torch import Tensor, nn

from .arithmetic import shrinking_linear, tanh, working_dtype

_through_sigmoid, _through_tanh = torch.ops.aten.sigmoid_backward, torch.ops.aten.tanh_backward


def lstm_cell(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """The output and the new cell. It overwrites the gates with their sigmoids."""
    write, keep, candidate, show = gates.chunk(4, -1)
    candidate = tanh(candidate)
    gates.sigmoid_()
    cell = (keep * cell).addcmul_(write, candidate)
    return tanh(cell).mul_(show), cell


class Recurrence(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.from_before = width, nn.Linear(width, 4 * width, bias=False)

    def forward(self, shares: Tensor, chosen: Tensor, lengths: Tensor) -> Tensor:
        """The output of each step, one sequence after another, as the rows of `chosen` are.

        A step's input is the sum of the rows of `shares` that it has chosen.
        """
        if not len(chosen):
            return shares[:0, : self.width]
        longest_first = lengths.argsort(descending=True, stable=True)
        steps = torch.arange(int(lengths.max()), device=lengths.device)[:, None]
        running = steps < lengths[longest_first]
        by_time = ((lengths.cumsum(0) - lengths)[longest_first] + steps)[running]
        # In fp32, since a common word's gradient is a sum of thousands.
        gates = nn.functional.embedding_bag(chosen[by_time], shares.float(), mode="sum")
        weight, sizes = self.from_before.weight, running.sum(1).tolist()
        outputs = _Unrolled.apply(gates.to(working_dtype()), weight, sizes)
        return outputs.index_select(0, by_time.argsort())


class _Unrolled(torch.autograd.Function):
    """Rows go by time, the longest sequence first. The weight's gradient is a single product."""

    @staticmethod
    def forward(context: Any, given: Tensor, weight: Tensor, sizes: list[int]) -> Tensor:
        from_before, gates = shrinking_linear(weight, None, given.dtype), given.clone()
        hidden = cell = gates.new_zeros(sizes[0], weight.shape[1])
        steps = []
        for step, now in enumerate(gates.split(sizes)):
            before = hidden[: len(now)], cell[: len(now)]
            if step:
                now += from_before(before[0])
            candidate = now.chunk(4, -1)[2].clone()
            hidden, cell = lstm_cell(now, before[1])
            steps.append((*before, candidate, cell, hidden))
        *kept, outputs = map(torch.cat, zip(*steps, strict=True))
        context.save_for_backward(weight, gates, *kept)
        context.sizes = sizes
        return outputs

    @staticmethod
    def backward(context: Any, of_outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        weight, gates, hidden_before, *parts = context.saved_tensors
        to_before = shrinking_linear(weight.detach().to(gates.dtype).T, None, gates.dtype)
        of_gates = torch.empty_like(gates)
        later_hidden = later_cell = gates.new_zeros(0, weight.shape[1])
        by_time = (t.split(context.sizes) for t in (gates, *parts, of_outputs.clone(), of_gates))
        for now, cell_before, candidate, cell, of_hidden, of_now in [*zip(*by_time, strict=True)][
            ::-1
        ]:
            write, keep, _, show = now.chunk(4, -1)
            candidate, shown = candidate.tanh(), cell.tanh()
            of_hidden[: len(later_hidden)] += later_hidden
            of_cell = _through_tanh(of_hidden * show, shown)
            of_cell[: len(later_cell)] += later_cell
            each = (
                _through_sigmoid(of_cell * candidate, write),
                _through_sigmoid(of_cell * cell_before, keep),
                _through_tanh(of_cell * write, candidate),
                _through_sigmoid(of_hidden * shown, show),
            )
            torch.cat(each, 1, out=of_now)
            later_hidden, later_cell = to_before(of_now), of_cell * keep
        return of_gates, (of_gates.T @ hidden_before).to(weight.dtype), None


class WordReader(nn.Module):
    def __init__(self, vocabulary: int, embedding: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, embedding)
        self.from_word, self.recurrence = nn.Linear(embedding, 4 * width), Recurrence(width)
        with torch.no_grad():
            self.from_word.bias[width : 2 * width] += 1  # begin by remembering

    def forward(
        self, tokens: Tensor, lengths: Tensor, context: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        """`context` is further shares of the gates, and the one that goes with each token."""
        words, chosen = tokens.unique(return_inverse=True)
        shares = self.from_word(self.embedding(words))
        if context is None:
            return self.recurrence(shares, chosen[:, None], lengths)
        chosen = torch.stack([chosen, len(words) + context[1]], 1)
        return self.recurrence(torch.cat([shares, context[0]]), chosen, lengths)
