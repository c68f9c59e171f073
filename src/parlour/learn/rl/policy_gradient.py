"""What PPO and REINFORCE share: the advantage of an action, and the loss that follows from it."""

import numpy as np
from torch import Tensor

from parlour.arrays import Array


def advantages(rewards: Array, values: Array, ended: Array, gamma: float, trace: float) -> Array:
    """Generalised advantage estimates, [time, episode]; `values` has one more row than the rest."""
    estimates = np.zeros_like(rewards)
    running = 0.0
    for t in reversed(range(len(rewards))):
        discount = gamma * ~ended[t]
        error = rewards[t] + discount * values[t + 1] - values[t]
        estimates[t] = running = error + discount * trace * running
    return estimates


def objective(
    gain: Tensor,
    log_policy: Tensor,
    entropy_weight: float,
    values: Tensor,
    returns: Tensor,
    value_weight: float = 1.0,
) -> Tensor:
    """The mean loss: the critic's squared error, less the actor's gain and an entropy bonus."""
    entropy = -(log_policy.exp() * log_policy).sum(dim=1) if entropy_weight else 0.0
    value_error = (values - returns).square()
    return (value_weight * value_error - gain - entropy_weight * entropy).mean()
