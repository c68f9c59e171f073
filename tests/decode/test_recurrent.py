import pytest
import torch

from parlour.decode.recurrent import FrozenDecoder, RecurrentStepper
from parlour.nets.decoder import Decoder, Encoded
from parlour.nets.encoders import FrameEncoder, TokenEncoder


@pytest.mark.parametrize("attention", ["none", "source", "source and target"])
@pytest.mark.parametrize("cursor", [False, True])
@pytest.mark.parametrize(("layers", "tokens"), [(1, 0), (2, 100)])
@torch.no_grad()
def test_steps_with_reordering_equal_the_fused_pass(attention, cursor, layers, tokens):
    torch.manual_seed(0)
    advances = torch.tensor([0, 0, 1, 1, 0, 1, 2]) if cursor else None
    decoder = Decoder(7, 12, layers, 0.5, attention, advances).eval()
    parts = torch.randn(4, 12), torch.randn(4, 5, 12), torch.tensor([5, 1, 3, 4])
    fed, live = torch.ones(4, 1, 1, dtype=torch.long), torch.arange(4)
    stepper = RecurrentStepper(FrozenDecoder(decoder, tokens=tokens), Encoded(*parts), fed[:, 0, 0])
    for step, beams in enumerate([3, 2, 2, 4, 1, 2, 2]):
        encoded = Encoded(*(part[live].repeat_interleave(fed.shape[1], 0) for part in parts))
        wanted = decoder(encoded, fed.flatten(0, 1))[:, -1].log_softmax(-1)
        assert torch.allclose(stepper.step(fed[..., -1]).flatten(0, 1), wanted, atol=1e-5)
        kept = torch.arange(step % 3 == 2, len(live))
        parents = torch.randint(fed.shape[1], (len(kept), beams))
        stepper.reorder(kept, parents)
        live, new = live[kept], torch.randint(7, (len(kept), beams, 1))
        fed = torch.cat([fed[kept[:, None], parents], new], 2)


@pytest.mark.parametrize("direction", ["both", "backward"])
def test_padding_does_not_reach_a_sentence(direction):
    encoder, sources = (
        TokenEncoder(torch.nn.Embedding(9, 8), direction, 0),
        torch.randint(9, (2, 6, 2)),
    )
    together, alone = (
        encoder(sources, torch.tensor([6, 3])),
        encoder(sources[1:, :3], torch.tensor([3])),
    )
    assert torch.allclose(together.states[1, :3], alone.states[0], atol=1e-6)
    assert torch.allclose(together.summary[1], alone.summary[0], atol=1e-6)


def test_padding_does_not_reach_a_recording():
    encoder, frames = FrameEncoder(4, 6, context=2), torch.randn(1, 5, 4)
    longer = encoder(torch.cat([frames, torch.zeros(1, 3, 4)], 1), torch.tensor([5]))
    assert torch.allclose(
        longer.states[:, :5], encoder(frames, torch.tensor([5])).states, atol=1e-6
    )
