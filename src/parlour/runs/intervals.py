"""Confidence intervals."""

import math
import statistics
from collections.abc import Callable
from typing import Any

import numpy as np

Z95 = 1.959964


def wilson(successes: int, n: int) -> tuple[float, float]:
    """The 95% Wilson interval of a rate, which stays honest near 0 and 1."""
    centre = (successes + Z95**2 / 2) / (n + Z95**2)
    radius = Z95 * math.sqrt(successes * (n - successes) / n + Z95**2 / 4) / (n + Z95**2)
    return 0.0 if successes == 0 else centre - radius, 1.0 if successes == n else centre + radius


def over_seeds(rates: list[float], sizes: list[int]) -> tuple[float, float]:
    """Student's 95% interval of the mean over seeds, widened to cover Wilson's of all dialogues.

    Seeds that happen to tie would otherwise claim a certainty that their dialogues do not give.
    """
    low, high = wilson(round(sum(r * n for r, n in zip(rates, sizes, strict=True))), sum(sizes))
    seeds_low, seeds_high = student(rates)
    return max(0.0, min(low, seeds_low)), min(1.0, max(high, seeds_high))


def student(values: list[float]) -> tuple[float, float]:
    """The 95% interval of a mean; of one value, no more than that value."""
    from scipy.special import stdtrit

    mean = statistics.fmean(values)
    n = len(values)
    radius = (
        float(stdtrit(n - 1, 0.975)) * statistics.stdev(values) / math.sqrt(n) if n > 1 else 0.0
    )
    return mean - radius, mean + radius


def resampled(name: str, counts: np.ndarray, measure: Callable[[Any], float]) -> dict[str, Any]:
    """A measure of counts summed over examples, with its 95% bootstrap interval."""
    rng = np.random.default_rng(0)
    n = len(counts)
    totals = (np.bincount(rng.integers(n, size=n), minlength=n) @ counts for _ in range(1000))
    low, high = np.quantile([measure(total) for total in totals], [0.025, 0.975])
    return {name: float(measure(counts.sum(axis=0))), f"{name}_ci95": [float(low), float(high)]}


def ratio(total: np.ndarray) -> float:
    """The first of two summed counts over the second: a measure for `resampled`."""
    return total[0] / total[1]
