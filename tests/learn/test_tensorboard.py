import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import parlour
from parlour.learn.tensorboard import curve_writer

TINY = {"steps": 4, "width": 16, "validations": 2, "validation_examples": 2, "test_examples": 2}


def logged(folder, name):
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    return {event.step: event.value for event in events.Scalars(name)}


def test_the_log_has_the_points_of_the_learning_curve(tmp_path):
    run = parlour.train("parse", out=tmp_path / "run", tensorboard=True, threads=1, **TINY)
    losses = {point["updates"]: point["loss"] for point in run.read_metrics()}
    assert len(losses) == 2
    assert logged(run.folder, "loss") == pytest.approx(losses)


def test_a_resumed_log_drops_the_points_that_the_checkpoint_lacks(tmp_path):
    history = [{"updates": 10, "f1": 0.5, "f1_ci95": [0, 1]}, {"updates": 20, "f1": 0.25}]
    with curve_writer(tmp_path) as log:
        log(history)
    with curve_writer(tmp_path) as log:
        log(history[:1])
        log([history[0], {"updates": 15, "f1": 0.75}])
    assert logged(tmp_path, "f1") == {10: 0.5, 15: 0.75}


def test_without_the_extra_no_run_is_left_behind(tmp_path, monkeypatch):
    monkeypatch.delattr("parlour.learn.tensorboard")
    monkeypatch.delitem(sys.modules, "parlour.learn.tensorboard")
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    with pytest.raises(parlour.InputError, match=r"extra \[tensorboard\]"):
        parlour.train("parse", out=tmp_path / "run", tensorboard=True, **TINY)
    assert not (tmp_path / "run").exists()
