import json
from itertools import islice

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from parlour import InputError
from parlour.corpora.timit import RATE, read_utterances
from parlour.tasks.speech import generated
from parlour.tasks.speech.frames import BANDS, frames_of, labels_of
from parlour.tasks.speech.recipe import Speech
from parlour.tasks.speech.task import Recogniser, _pieces


def recording(folder, name="si1", labels="0 800 h#\n800 1600 aa\n", kind="WAV"):
    folder.mkdir(parents=True, exist_ok=True)
    soundfile.write(folder / f"{name}.WAV", np.sin(np.arange(1600)) / 2, RATE, format=kind)
    if labels is not None:
        (folder / f"{name}.PHN").write_text(labels)


def test_a_tone_lights_its_own_band_in_its_own_frames():
    time = np.arange(RATE) / RATE
    frames = frames_of(np.sin(2 * np.pi * np.where(time < 0.5, 500, 4000) * time))[:, :BANDS]
    assert len(frames) == 100
    for band, first_half in ((8, True), (30, False)):  # 500 Hz is 607 mel; 4 kHz, 2,146
        assert (frames[2:48, band] > frames[52:98, band]).tolist() == [first_half] * 46
    assert labels_of([(0.014, "a"), (0.016, "b"), (0.03, "c")], 4) == ["a", "b", "c", "c"]


@given(st.integers(1, 400), st.integers(1, 60), st.integers(0, 99))
def test_pieces_cover_every_frame(frames, piece, seed):
    pieces = list(_pieces(frames, piece, np.random.default_rng(seed)))
    assert {frame for start, stop in pieces for frame in range(start, stop)} == set(range(frames))


def test_the_full_layout_is_read_with_its_splits(tmp_path):
    for split, speaker in (("TRAIN", "FA0"), ("TEST", "MB0")):
        for name in ("SA1", "SI1"):
            recording(tmp_path / split / "DR1" / speaker, name, kind="NIST")
    found = [(u.speaker, u.split, u.phones) for u in read_utterances([tmp_path])]
    phones = [(0.05, "h#"), (0.1, "aa")]
    assert found == [("mb0", "test", phones), ("fa0", "train", phones)]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (None, r"si1.WAV: its labels, si1.phn, are not beside it"),
        ("0 800 h#\n800 aa\n", "si1.PHN, line 2: expected START END PHONE"),
        ("0 800 h#\n100 200 aa\n", "si1.PHN, line 2: the times run backwards"),
        ("0 800 h#\n9000 9900 aa\n", "si1.PHN, line 2: it starts after the recording"),
    ],
)
def test_faulty_labels_are_refused_with_their_place(tmp_path, labels, cause):
    recording(tmp_path, labels=labels)
    with pytest.raises(InputError, match=cause):
        list(read_utterances([tmp_path]))


def test_no_real_speaker_is_in_two_splits(data):
    dataset = Recogniser.corpus(Speech(), [data / "timit-sample"])
    speakers = [
        set(dataset.index["group"][r]) for r in (dataset.train, dataset.validation, dataset.test)
    ]
    assert (list(map(len, speakers)), len(set().union(*speakers))) == ([12, 2, 2], 16)


def test_it_learns_and_hears_any_rate_and_format(trained, parlour_, tmp_path):
    scores = json.loads((trained("speech") / "result.json").read_text())["eval"]
    assert max(scores["frame_error"], scores["next_step_error"]) < 0.06
    assert scores["epochs_to_best"] > 0
    unheard = next(islice(generated.utterances(speakers=21), 160, None))
    samples = unheard.samples / np.abs(unheard.samples).max() / 2
    soundfile.write(tmp_path / "a.wav", samples, RATE)
    soundfile.write(
        tmp_path / "b.flac", np.column_stack([resample_poly(samples, 441, 160)] * 2), 44_100
    )
    for timed in parlour_("predict", trained("speech"), tmp_path / "a.wav", tmp_path / "b.flac")[
        "outputs"
    ]:
        frames = round(timed[-1]["end"] * 100)
        assert frames == pytest.approx(len(samples) / 160, abs=1.5)
        heard = labels_of([(part["end"], part["phone"]) for part in timed], frames)
        assert np.mean(np.array(heard) == labels_of(unheard.phones, frames)) > 0.85


def test_what_is_no_recording_is_refused(trained, parlour_, tmp_path):
    (tmp_path / "text.wav").write_text("hello")
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), RATE)
    soundfile.write(tmp_path / "long.flac", np.zeros(601_000), 1000)
    causes = {
        "text.wav": "not a WAV",
        "empty.wav": "the recording is empty",
        "long.flac": "601 seconds",
    }
    for name, cause in causes.items():
        assert f"{name}: {cause}" in parlour_.refuses("predict", trained("speech"), tmp_path / name)
