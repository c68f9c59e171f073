"""An LSTM over sequences of unequal length, whose input is given as its share of the gates.

A word's share is then a row of a table, and a context's is computed once however many steps it
lasts. That halves the products of `nn.LSTM`, and none is spent on padding.

The gates are in torch's order: input (i), forget (f), candidate (g) and output (o).
"""

from typing import Any

import torch
from torch import Tensor, nn

from .arithmetic import shrinking_linear, tanh, working_dtype

sigmoid_backward = torch.ops.aten.sigmoid_backward
tanh_backward = torch.ops.aten.tanh_backward


def lstm_cell(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """Return the new hidden state and cell. It overwrites the gates with their sigmoids."""
    i, f, g, o = gates.chunk(4, -1)
    g = tanh(g)
    gates.sigmoid_()
    cell = (f * cell).addcmul_(i, g)
    return tanh(cell).mul_(o), cell


class Recurrence(nn.Module):
    """The recurrent half of an LSTM: the weights from one hidden state to the next gates."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.from_before = nn.Linear(width, 4 * width, bias=False)

    def forward(self, shares: Tensor, chosen: Tensor, lengths: Tensor) -> Tensor:
        """Return the output of each step, one sequence after another, as the rows of `chosen` are.

        A step's input is the sum of the rows of `shares` that it has chosen.
        """
        if not len(chosen):
            return shares[:0, : self.width]
        longest_first = lengths.argsort(descending=True, stable=True)
        steps = torch.arange(int(lengths.max()), device=lengths.device)[:, None]
        is_running = steps < lengths[longest_first]
        starts = lengths.cumsum(0) - lengths
        by_time = (starts[longest_first] + steps)[is_running]
        # In fp32, since a common word's gradient is a sum of thousands.
        gates = nn.functional.embedding_bag(chosen[by_time], shares.float(), mode="sum")
        batch_sizes = is_running.sum(1).tolist()
        outputs = _Unrolled.apply(gates.to(working_dtype()), self.from_before.weight, batch_sizes)
        return outputs.index_select(0, by_time.argsort())


class _Unrolled(torch.autograd.Function):
    """Rows go by time, as in a packed sequence. The weight's gradient is a single product."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, batch_sizes: list[int]) -> Tensor:
        recurrent = shrinking_linear(weight, None, inputs.dtype)
        all_gates = inputs.clone()
        hidden = cell = inputs.new_zeros(batch_sizes[0], weight.shape[1])
        steps = []
        for step, gates in enumerate(all_gates.split(batch_sizes)):
            last_hidden = hidden[: len(gates)]
            last_cell = cell[: len(gates)]
            if step:
                gates += recurrent(last_hidden)
            g = gates.chunk(4, -1)[2].clone()
            hidden, cell = lstm_cell(gates, last_cell)
            steps.append((last_hidden, last_cell, g, cell, hidden))
        *saved, outputs = map(torch.cat, zip(*steps, strict=True))
        context.save_for_backward(weight, all_gates, *saved)
        context.batch_sizes = batch_sizes
        return outputs

    @staticmethod
    def backward(context: Any, grad_outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        weight, all_gates, last_hiddens, *saved = context.saved_tensors
        dtype = all_gates.dtype
        transposed = shrinking_linear(weight.detach().to(dtype).T, None, dtype)
        grad_inputs = torch.empty_like(all_gates)
        tensors = (all_gates, *saved, grad_outputs.clone(), grad_inputs)
        steps = list(zip(*(tensor.split(context.batch_sizes) for tensor in tensors), strict=True))
        grad_next_hidden = grad_next_cell = all_gates.new_zeros(0, weight.shape[1])
        for gates, last_cell, g, cell, grad_hidden, grad_gates in reversed(steps):
            i, f, _, o = gates.chunk(4, -1)
            g = g.tanh()
            tanh_cell = cell.tanh()
            grad_hidden[: len(grad_next_hidden)] += grad_next_hidden
            grad_cell = tanh_backward(grad_hidden * o, tanh_cell)
            grad_cell[: len(grad_next_cell)] += grad_next_cell
            by_gate = (
                sigmoid_backward(grad_cell * g, i),
                sigmoid_backward(grad_cell * last_cell, f),
                tanh_backward(grad_cell * i, g),
                sigmoid_backward(grad_hidden * tanh_cell, o),
            )
            torch.cat(by_gate, 1, out=grad_gates)
            grad_next_hidden = transposed(grad_gates)
            grad_next_cell = grad_cell * f
        return grad_inputs, (grad_inputs.T @ last_hiddens).to(weight.dtype), None


class WordReader(nn.Module):
    """An embedding and an LSTM, over sentences that lie end to end with no padding."""

    def __init__(self, vocabulary: int, embedding: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, embedding)
        self.from_word = nn.Linear(embedding, 4 * width)
        self.recurrence = Recurrence(width)
        with torch.no_grad():
            self.from_word.bias[width : 2 * width] += 1  # the forget gate starts open

    def forward(
        self, tokens: Tensor, lengths: Tensor, context: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        """Return each token's output.

        `context` is further shares of the gates, and which of them goes with each token.
        """
        words, chosen = tokens.unique(return_inverse=True)
        shares = self.from_word(self.embedding(words))
        if context is None:
            return self.recurrence(shares, chosen[:, None], lengths)
        context_shares, context_chosen = context
        chosen = torch.stack([chosen, len(words) + context_chosen], 1)
        return self.recurrence(torch.cat([shares, context_shares]), chosen, lengths)
