import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from parlour.nets.recurrence import WordReader


@settings(max_examples=25)
@given(st.lists(st.integers(0, 6), min_size=1, max_size=9).filter(any))
def test_outputs_and_gradients_are_those_of_torchs_own_lstm(lengths):
    torch.manual_seed(sum(lengths))
    reader, plain = WordReader(7, 5, 4), torch.nn.LSTM(5, 4, bias=True)
    with torch.no_grad():
        plain.weight_ih_l0.copy_(reader.from_word.weight)
        plain.weight_hh_l0.copy_(reader.recurrence.from_before.weight)
        plain.bias_ih_l0.copy_(reader.from_word.bias)
        plain.bias_hh_l0.zero_()
    tokens, weights = torch.randint(7, (sum(lengths),)), torch.randn(sum(lengths), 4)

    ours = reader(tokens, torch.tensor(lengths))
    theirs = torch.cat([plain(reader.embedding(t))[0] for t in tokens.split(lengths) if len(t)])
    assert ours.detach() == pytest.approx(theirs.detach(), abs=1e-5)

    own = [reader.embedding.weight, reader.from_word.weight, reader.recurrence.from_before.weight]
    like = [reader.embedding.weight, plain.weight_ih_l0, plain.weight_hh_l0]
    for got, expected in zip(
        torch.autograd.grad((ours * weights).sum(), own),
        torch.autograd.grad((theirs * weights).sum(), like),
        strict=True,
    ):
        assert got == pytest.approx(expected, abs=1e-4)
