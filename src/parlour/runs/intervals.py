"""Confidence intervals."""

import math

Z95 = 1.959964


def wilson(successes: int, n: int) -> tuple[float, float]:
    """The 95% Wilson interval of a rate, which stays honest near 0 and 1."""
    centre = (successes + Z95**2 / 2) / (n + Z95**2)
    radius = Z95 * math.sqrt(successes * (n - successes) / n + Z95**2 / 4) / (n + Z95**2)
    return 0.0 if successes == 0 else centre - radius, 1.0 if successes == n else centre + radius
