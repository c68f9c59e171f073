"""Min-p sampling: draw among the tokens that are at least a tenth as likely as the likeliest."""

import math

import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.decode.sampling import draw, follow
from parlour.decode.search import Found, Search
from parlour.decode.stepper import Stepper


def min_p(stepper: Stepper, search: Search) -> Found:
    """Decode by min-p sampling. `follow` does the stepping, and `choose` picks each token."""

    def choose(log_probs: Tensor, live: Array) -> Tensor:
        is_unlikely = log_probs < log_probs.amax(1, keepdim=True) + math.log(0.1)
        return draw(log_probs.masked_fill(is_unlikely, -torch.inf), search, live)

    return follow(stepper, search, choose)
