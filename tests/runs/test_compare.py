import csv

import pytest
from scipy.stats import binomtest

from parlour.runs.folder import Run
from parlour.runs.intervals import over_seeds, wilson


@pytest.mark.parametrize(("successes", "n"), [(0, 10), (78, 100), (5000, 5000), (1, 1)])
def test_wilson_agrees_with_scipy(successes, n):
    expected = binomtest(successes, n).proportion_ci(method="wilson")
    assert wilson(successes, n) == pytest.approx(tuple(expected), abs=1e-6)


def test_intervals_over_seeds():
    assert over_seeds([0.4, 0.5, 0.6], [5000] * 3) == pytest.approx((0.2516, 0.7484), abs=1e-4)
    assert over_seeds([1.0] * 3, [100] * 3) == wilson(300, 300)


def fake_run(folder, seed, success, noise=0.0):
    scores = {"n": 100, "success": success, "turns": 5, "reward": 1, "env_version": 1, "world": "w"}
    scores |= {"by_domain": {"inn": {"success": success}}, "users": {"noise": noise}}
    config = {"recipe": "dqn", "settings": {"seed": seed}}
    run = Run.create(folder, config, lambda draft: None, {"eval": scores, "seconds": 3})
    points = [(0, 0.0), (1000, 0.5), (3000, success)]
    run.write_metrics([{"frames": frames, "shown": 500, "success": s} for frames, s in points])


def test_seeds_are_pooled_and_other_users_are_kept_apart(parlour_, tmp_path):
    for seed, success in enumerate((0.92, 0.94, 0.6)):
        fake_run(tmp_path / f"runs/=a|b-{seed}", seed, success)
    fake_run(tmp_path / "runs/noisy", 0, 0.3, noise=0.2)
    files = {
        kind: tmp_path / f"out.{ending}"
        for kind, ending in (("markdown", "md"), ("csv", "csv"), ("plot", "png"))
    }
    flags = [word for kind, path in files.items() for word in (f"--{kind}", path)]
    clean, noisy = parlour_("compare", tmp_path / "runs", tmp_path / "runs/noisy", *flags)["rows"]

    assert (clean["label"], clean["seeds"], noisy["seeds"]) == ("=a|b", 3, 1)
    assert clean["success"] == pytest.approx(0.82)
    assert clean["frames_to_good"] == [3500, 3500, None]
    markdown = files["markdown"].read_text()
    assert markdown.count("### Success") == 2
    assert "| =a\\|b | 3 x 100 | 0.820 |" in markdown
    assert [row["label"] for row in csv.DictReader(files["csv"].read_text().splitlines())] == [
        "'=a|b",
        "noisy",
    ]
    assert files["plot"].read_bytes().startswith(b"\x89PNG")
