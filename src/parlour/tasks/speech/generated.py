"""Generated speech: vowels as pairs of formants and fricatives as bands of noise."""

from collections.abc import Iterator

import numpy as np

from parlour.corpora.timit import RATE, Recording

VOWELS = {"iy": (280, 2250), "eh": (550, 1800), "aa": (720, 1100), "uw": (310, 870)}
FRICATIVES = {"s": (5500, 7000), "sh": (2600, 3600)}
SILENCE = "h#"


def utterances(speakers: int = 20, each: int = 8) -> Iterator[Recording]:
    """The same recordings on every call."""
    rng = np.random.default_rng(0)
    formants = VOWELS | FRICATIVES
    for speaker in range(speakers):
        pitch = rng.uniform(90, 220)
        stretch = rng.uniform(0.92, 1.08)
        for _ in range(each):
            names = [SILENCE, *rng.choice(list(formants), 8).tolist(), SILENCE]
            sounds = []
            for name in names:
                length = int(rng.uniform(0.06, 0.18) * RATE)
                pulses = np.diff(np.floor(np.arange(length + 1) * pitch / RATE)) * 10
                source = pulses if name in VOWELS else rng.normal(size=length)
                hertz = np.fft.rfftfreq(length, 1 / RATE)
                width = 90 if name in VOWELS else 600
                peaks = (
                    np.exp(-(((hertz - stretch * f) / width) ** 2)) for f in formants.get(name, ())
                )
                sounds.append(np.fft.irfft(np.fft.rfft(source) * sum(peaks), length))
            ends = np.cumsum([len(sound) for sound in sounds])
            samples = np.concatenate(sounds) + 0.05 * rng.normal(size=ends[-1])
            yield Recording(str(speaker), samples, list(zip(ends / RATE, names, strict=True)))
