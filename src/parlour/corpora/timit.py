"""TIMIT's layout: a folder for each speaker, and beside each recording its timed phones."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from parlour.archives.archive import walk
from parlour.archives.entry import ArchiveEntry
from parlour.arrays import Array
from parlour.errors import InputError, needs_extra

RATE = 16_000
MAX_RATE = 768_000
MAX_SECONDS = 600
RECORDINGS = (".wav", ".flac", ".sph")
SAID_BY_ALL = ("sa1", "sa2")  # so they would be in both training and test


@dataclass(frozen=True)
class Recording:
    """A recording with its phones."""

    speaker: str
    samples: Array  # at RATE
    phones: list[tuple[float, str]]  # each with the second at which it ends
    split: str = ""


def read_audio(data: bytes, place: object) -> tuple[Array, int]:
    """Return a recording in mono at RATE, and the rate that it had."""
    with needs_extra("audio"):
        import soundfile

    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            rate = file.samplerate
            if rate > MAX_RATE:
                raise InputError(f"{place}: {rate:,} samples a second; the limit is {MAX_RATE:,}")
            if file.frames > MAX_SECONDS * rate:
                length = f"{file.frames / rate:,.0f} seconds"
                raise InputError(f"{place}: {length}; the limit is {MAX_SECONDS}")
            samples = file.read(file.frames, "float32", always_2d=True).mean(axis=1)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{place}: not a WAV or FLAC recording: {error.error_string}") from None
    if not (len(samples) and np.isfinite(samples).all()):
        raise InputError(f"{place}: the recording is empty or damaged")
    if rate != RATE:
        from scipy.signal import resample_poly

        common = math.gcd(RATE, rate)
        samples = resample_poly(samples, RATE // common, rate // common)
    return samples, rate


def read_utterances(paths: Sequence[Path]) -> Iterator[Recording]:
    """Stream the recordings under these paths. Each must have its labels beside it."""
    labels = {_utterance(entry): (entry.place, entry.text()) for entry in walk(paths, [".phn"])}
    heard: set[PurePosixPath] = set()
    for entry in walk(paths, RECORDINGS):
        name = _utterance(entry)
        if name in heard:  # some copies hold each in two formats
            continue
        heard.add(name)
        if name not in labels:
            raise InputError(f"{entry.place}: its labels, {name.name}.phn, are not beside it")
        if name.name not in SAID_BY_ALL:
            samples, rate = read_audio(entry.read(), entry.place)
            phones = _phones(*labels[name], rate, len(samples) / RATE)
            split = next((part for part in name.parts[-4:-2] if part in ("train", "test")), "")
            yield Recording(name.parent.name, samples, phones, split)
    if unheard := labels.keys() - heard:
        place, _ = labels[min(unheard)]
        raise InputError(f"{place}: its recording is not beside it")


def _utterance(entry: ArchiveEntry) -> PurePosixPath:
    return PurePosixPath(str(entry.path).lower()).with_name(entry.name.split(".")[0])


def _phones(place: str, text: str, rate: int, seconds: float) -> list[tuple[float, str]]:
    phones: list[tuple[float, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        match line.replace(",", " ").replace(";", " ").split():
            case []:
                continue
            case [start, end, phone] if (start + end).isdecimal() and len(start + end) < 30:
                if int(end) < int(start) or (phones and int(end) / rate < phones[-1][0]):
                    raise InputError(f"{place}, line {number}: the times run backwards")
                if int(start) / rate > seconds:
                    cause = f"it starts after the recording's {seconds:.2f} seconds"
                    raise InputError(f"{place}, line {number}: {cause}")
                phones.append((int(end) / rate, phone.lower()))
            case _:
                raise InputError(f"{place}, line {number}: expected START END PHONE, in samples")
    if not phones:
        raise InputError(f"{place}: it is empty")
    return phones
