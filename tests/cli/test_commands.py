import subprocess
import sys

import pytest
from helpers import edited

from parlour.cli import COMMANDS
from parlour.recipes import RECIPES


def test_help_loads_nothing_heavy():
    code = "import sys, parlour.cli as c; c.main([]);"
    code += "sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert all(command in shown.stdout for command in COMMANDS)


@pytest.mark.parametrize(
    "command", [*COMMANDS, *(f"train {name}" for name in RECIPES), "world new", "data get"]
)
def test_every_command_has_help(parlour_, command):
    assert parlour_.run(*command.split(), "--help") == 0
    assert f"usage: parlour {command}" in parlour_.out


def test_eval_saves_what_judge_reads(parlour_, tmp_path):
    saved = tmp_path / "new/dialogues.jsonl.gz"
    scores = parlour_("eval", "rule", "-n", 300, "--noise", 0.2, "--save", saved)
    assert set(scores) >= {
        *("n", "success", "success_ci95", "complete", "inform_precision", "inform_recall"),
        *("inform_f1", "book_rate", "turns", "reward", "by_domain", "failures", "env_version"),
    }
    assert scores["reward"] == pytest.approx(
        80 * scores["success"] - scores["turns"] - scores["acts"] / 4
    )
    judged = parlour_("judge", saved)
    assert (judged["success"], judged["failures"]) == (scores["success"], scores["failures"])
    assert len(judged["verdicts"]) == 300
    assert "never overwritten" in parlour_.refuses("eval", "rule", "--save", saved)


def test_what_a_person_sees(parlour_):
    assert parlour_.run("eval", "never-offer", "-n", 200) == 0
    for part in (
        "95% interval",
        "environment version 2",
        "generated",
        "ferry",
        "no venue named",
        "I need a",
    ):
        assert part in " ".join(parlour_.out.split())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("trian", "did you mean 'train'"),
        ("train sarsa --out run", "unknown recipe 'sarsa'"),
        ("train dqfd", "--out"),
        ("train dqfd --out run --world nowhere", "nowhere is not a world: no such folder"),
        ("train dqfd --out run --noise 1.5", "--noise must be between 0 and 1, not 1.5"),
        ("train dqfd --out run --gamma nan", "--gamma must be between"),
        ("train dqfd --out run --steps 0", "--steps must be between"),
        ("train dqfd --out run --seed -1", "--seed must be between"),
        ("train dqfd --out run --replay 100", "--replay must be at least"),
        ("train dqn --out run --demonstrations 5", "must be 0 for dqn"),
        ("train dqfd --out notes", "notes already exists"),
        ("train dqfd --out notes/keep.txt/run", "notes/keep.txt"),
        ("world new town --out notes", "notes already exists"),
        ("world new nowhere --out run", "nowhere: no such file or folder"),
        ("world show notes", "it has no world.toml"),
        ("eval notes", "notes is not a table, a world or a run"),
        ("test notes", "cases.jsonl: no such file"),
        ("eval rule -n 0", "-n must be between"),
        ("resume nowhere", "no such folder"),
        ("judge nothing.jsonl", "nothing.jsonl: no such file"),
        ("judge notes/keep.txt", "keep.txt, line 1: not JSON Lines"),
        ("compare notes", "notes is not a run"),
        ("data get nonesuch", "unknown corpus"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(
    parlour_, tmp_path, monkeypatch, words, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/keep.txt").write_text("mine")
    assert cause in parlour_.refuses(*words.split())
    assert [path.name for path in tmp_path.rglob("*")] == ["notes", "keep.txt"]
    assert (tmp_path / "notes/keep.txt").read_text() == "mine"


def test_a_run_is_never_overwritten(parlour_, town_run):
    assert "already holds a run" in parlour_.refuses("train", "dqn", "--out", town_run)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"turns": []}', "goal: Field required"),
        ('{"goal": {"domains": {"spa": {}}}, "turns": []}', "unknown domain 'spa'"),
        (
            '{"goal": {"domains": {"inn": {"reqt": ["fax"]}}}, "turns": []}',
            "unknown inn slot 'fax'",
        ),
        ('{"goal": {"domains": {"inn": {}}}, "turns": [{"user": [["Inform"]]}]}', "an act is"),
    ],
)
def test_judge_names_the_line(parlour_, tmp_path, line, cause):
    (tmp_path / "saved.jsonl").write_text(f"\n{line}\n")
    assert f"saved.jsonl, line 2: {cause}" in parlour_.refuses("judge", tmp_path / "saved.jsonl")


def test_a_worlds_text_stays_text(parlour_, town, tmp_path):
    world = edited(town, tmp_path / "w", 'about = "', 'about = "<script>[bold]\\u001b[2J ')
    flags = ["--world", world.folder, "--steps", 5, "--validations", 1, "--test-dialogues", 20]
    assert parlour_.run("train", "mle", *flags, "--out", tmp_path / "run") == 0
    assert "<script>[bold] [2J" in parlour_.out
    page = (tmp_path / "run/report.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
