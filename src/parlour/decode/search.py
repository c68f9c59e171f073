"""Every decoder behind one call."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch

from parlour.compiled import Array

from .beam import beam_search
from .choosing import Streams
from .reranking import Rivals, reranked_beam, stochastic_beam
from .sampling import greedy, sample
from .settings import Decoding
from .stepper import Hypothesis, Stepper


@torch.inference_mode()
def search(
    stepper: Stepper,
    limits: Sequence[int],
    s: Decoding,
    streams: Streams,
    start_rivals: Callable[[], Stepper] | None = None,
) -> list[list[Hypothesis]]:
    """Each input's hypotheses, best first, of at most its limit in tokens, the end included."""
    most = np.asarray(limits)
    rivals = Rivals(start_rivals(), len(most)) if s.reranks and s.rivals and start_rivals else None
    match s.decoder:
        case "beam":
            return beam_search(stepper, most, s)
        case "reranked-beam":
            return reranked_beam(stepper, most, s, rivals)
        case "greedy":
            found = greedy(stepper, most)
        case "sample":
            found = sample(stepper, most, s, streams)
        case "stochastic-beam":
            found = stochastic_beam(stepper, most, s, streams, rivals)
    return [[hypothesis] for hypothesis in found]


def like_lengths(lengths: Sequence[int], most_inputs: int, most_places: int) -> Iterator[Array]:
    """The numbers of all inputs, in batches that need little padding."""
    order = np.argsort(lengths, kind="stable")[::-1]
    while len(order):
        size = max(1, min(most_inputs, most_places // max(1, lengths[order[0]])))
        yield order[:size]
        order = order[size:]
