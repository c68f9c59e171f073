import io
import json
from pathlib import Path

import pytest

from parlour.files import read_toml
from parlour.study import plan as study
from parlour.study import staging

STUDY = """
world = "town"
seeds = [0, 1]

[[runs]]
name = "Rule"
agent = "rule"
settings = { dialogues = 200 }

[[runs]]
name = "MLE"
recipe = "mle"
seeds = [0]
settings = { demonstrations = 3000, validations = 1, test_dialogues = 200 }
grid = { steps = [200, -1] }

[[runs]]
name = "Pupil"
agent = "{run:MLE, steps 200}"
seeds = [1]
settings = { dialogues = 200 }

[[runs]]
name = "Orphan"
agent = "{run:MLE, steps -1}"
seeds = [0]
"""


def test_a_list_of_agents_gives_a_row_for_each(tmp_path):
    scored = {"name": "noisy", "agent": ["rule", "{run:A}"], "grid": {"noise": [0.1]}}
    described = study.Study(seeds=[0], runs=[{"name": "A", "recipe": "mle"}, scored])
    trained, *jobs = study.plan(described, tmp_path, tmp_path, None)
    assert [job.label for job in jobs] == ["rule: noisy, noise 0.1", "A: noisy, noise 0.1"]
    assert [job.command[1] for job in jobs] == ["rule", str(trained.folder)]


def test_a_study_survives_a_failure_and_skips_what_is_finished(parlour_, tmp_path):
    file = tmp_path / "study.toml"
    out = tmp_path / "out"
    file.write_text(STUDY)
    assert parlour_.run("study", file, "--out", out, "--json") == 2
    result = json.loads(parlour_.out)
    assert [(row["label"], row["seeds"]) for row in result["rows"]] == [
        ("Rule", 2),
        ("MLE, steps 200", 1),
        ("Pupil", 1),
    ]
    assert all(row["success"] > 0.5 for row in result["rows"])
    causes = [failure["cause"] for failure in result["failed"]]
    assert causes[0].startswith("--steps must be between")
    assert causes[1] == "it needs MLE, steps -1, which failed"
    assert all((out / name).exists() for name in ("table.md", "table.csv", "curves.png"))

    file.write_text(STUDY.replace("[200, -1]", "[200]").rpartition("[[runs]]")[0])
    assert parlour_("study", file, "--out", out)["rows"] == result["rows"]
    assert parlour_.err.count("finished before") == 4

    file.write_text(file.read_text().replace("dialogues = 200", "dialogues = 300", 1))
    assert "was run with other settings" in parlour_.refuses("study", file, "--out", out)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('agent = "rule"', "", "runs.0: give either"),
        ("seeds = [0, 1]", "seed = 1", "seed: unknown setting"),
        ("MLE, steps 200}", "MLE, steps 20}", "unknown earlier run"),
        ('name = "Pupil"', 'name = "RULE"', "too like another"),
    ],
)
def test_a_broken_study_is_refused_before_any_work(parlour_, tmp_path, old, new, cause):
    (tmp_path / "study.toml").write_text(STUDY.replace(old, new))
    assert cause in parlour_.refuses("study", tmp_path / "study.toml", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parents[2].glob("studies/*.toml")), ids=lambda p: p.name
)
def test_the_published_studies_fill_in_every_name(file):
    jobs = study.plan(read_toml(file, study.Study), Path("out"), Path("data"), Path("world"))
    assert jobs
    assert not any("{" in word for job in jobs for word in job.command)


def test_a_switch_gets_the_flag_that_changes_it(tmp_path):
    runs = [
        {"name": "a", "recipe": "parse", "grid": {"cursor": [True, False]}},
        {"name": "b", "recipe": "parse", "settings": {"preset": "paper", "cursor": True}},
        {"name": "c", "recipe": "guesswhat", "settings": {"oracle.product": False}},
        {"name": "d", "recipe": "dqfd", "settings": {"rofl": False}},
        {"name": "e", "recipe": "ppo", "settings": {"guardrails": True}},
    ]
    jobs = study.plan(study.Study(seeds=[0], guardrails=False, runs=runs), tmp_path, tmp_path, None)
    assert [" ".join(job.arguments[:-2]) for job in jobs] == [
        "",
        "--no-cursor",
        "--preset paper --cursor",
        "--oracle.no-product",
        "--no-guardrails",
        "",
    ]


def test_nothing_of_a_runs_store_is_sent_to_a_worker(tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    for name in ("config.json", "store-id", "dialogues.sqlite", "dialogues.sqlite-wal"):
        (run / name).write_text("{}")
    packed = io.BytesIO()
    staging.pack((run,), packed)
    staging.unpack(io.BytesIO(packed.getvalue()), tmp_path / "worker")
    arrived = staging.under(tmp_path / "worker", run)
    assert [file.name for file in arrived.iterdir()] == ["config.json"]
