import numpy as np
import pytest

from parlour.corpora.coco import Box
from parlour.tasks.guesswhat.scenes import detections
from parlour.tasks.guesswhat.scenes.geometry import overlap

CATEGORIES = [f"thing {number}" for number in range(80)]


def scenes(side, count=2_000):
    rng = np.random.default_rng(0)
    for _ in range(count):
        yield [Box(name, *rng.random(2) * (1 - side), side, side) for name in CATEGORIES[:3]]


@pytest.mark.parametrize("side", [0.04, 0.08, 0.5])
def test_the_detector_errs_at_its_stated_rates(side, monkeypatch):
    found = detections.FOUND[detections.size_class(Box("", 0, 0, side, side))]

    def boxes():
        return [box for scene in scenes(side) for box in detections.simulated(scene, CATEGORIES)]

    assert len(boxes()) / 6_000 == pytest.approx(found + detections.FALSE_ALARMS, abs=0.03)
    monkeypatch.setattr(detections, "FALSE_ALARMS", 0)
    misnamed = np.mean([box.category not in CATEGORIES[:3] for box in boxes()])
    assert misnamed == pytest.approx(detections.MISNAMED, abs=0.02)


def test_a_found_box_is_near_its_object_but_not_the_same(monkeypatch):
    monkeypatch.setattr(detections, "FALSE_ALARMS", 0)
    overlaps = [
        overlap(box, scene[0])
        for scene in scenes(0.2, 200)
        for box in detections.simulated(scene[:1], CATEGORIES)
    ]
    assert 0.6 < np.mean(overlaps) < 0.95


def test_a_scene_looks_the_same_each_time_and_its_boxes_stay_in_the_picture():
    for scene in scenes(0.7, 200):
        found = detections.simulated(scene, CATEGORIES)
        assert found == detections.simulated(scene, CATEGORIES)
        for box in found:
            assert 0 <= box.left <= box.left + box.width <= 1 + 1e-9
            assert 0 <= box.top <= box.top + box.height <= 1 + 1e-9
