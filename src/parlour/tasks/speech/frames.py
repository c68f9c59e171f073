"""Log-mel energies with their first and second differences, every 10 ms."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from parlour.arrays import Array
from parlour.corpora.timit import RATE

BANDS = 40
HOP = 160
WINDOW = 400
TRANSFORM = 512
FEATURES = 3 * BANDS
SECONDS = HOP / RATE


def frames_of(samples: Array) -> Array:
    """Frame i is centred on the i-th 10 ms. Each feature is standardised over the recording."""
    samples = samples / max(1e-9, np.abs(samples).max())
    samples = np.append(samples[0], samples[1:] - 0.97 * samples[:-1])
    margin = (WINDOW - HOP) // 2
    padded = np.pad(samples, (margin, margin + -len(samples) % HOP))
    windows = sliding_window_view(padded, WINDOW)[::HOP] * np.hamming(WINDOW).astype("f")
    energies = np.log(np.abs(np.fft.rfft(windows, TRANSFORM)) ** 2 @ _mel_filters() + 1e-6)
    slope = _slope(energies)
    features = np.hstack([energies, slope, _slope(slope)])
    return ((features - features.mean(0)) / (features.std(0) + 1e-3)).astype(np.float16)


def _slope(values: Array) -> Array:
    padded = np.pad(values, ((2, 2), (0, 0)), "edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


@cache
def _mel_filters() -> Array:
    corners = 700 * np.expm1(np.linspace(0, np.log1p(RATE / 2 / 700), BANDS + 2))
    hertz = np.fft.rfftfreq(TRANSFORM, 1 / RATE)
    return np.array([np.interp(hertz, corners[b : b + 3], [0, 1, 0]) for b in range(BANDS)], "f").T


def labels_of(phones: list[tuple[float, str]], frames: int) -> list[str]:
    """The phone at each frame's centre; the last goes on to the end."""
    ends = [end for end, _ in phones[:-1]]
    return [
        phones[i][1] for i in np.searchsorted(ends, (np.arange(frames) + 0.5) * SECONDS, "right")
    ]
