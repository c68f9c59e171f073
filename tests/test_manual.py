"""The manual's commands and examples, run in order in one folder, with tiny budgets."""

import io
import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
import tyro
import uvicorn
from helpers import cellar_rows, run_parlour, tiny_corpus_and_encoder, write_csv

from parlour.agent import policies
from parlour.cli import COMMANDS
from parlour.study.plan import Study, plan
from parlour.world.spec import Spec

ROOT = Path(__file__).parents[1]
FIRST = ["README.md", "docs/tables.md", "docs/chat.md"]  # the others use what these make
PAGES = [*dict.fromkeys([*(ROOT / name for name in FIRST), *sorted(ROOT.glob("docs/*.md"))])]
ONLY_PARSED = (
    "study ",
    "--convlab",
    "data get",
    "eval http://",
    "--base-url",
    "--device cuda",
    "runs/on-gpu",
)
ONLY_PARSED += ("torchrun", "hf:", "--image", "postgresql://")  # these have tests of their own
POLICY = "--steps 2000 --validations 1 --validation-dialogues 5 --test-dialogues 5"
SEQUENCE = "--steps 2 --width 16 --validations 1 --validation-examples 2 --test-examples 4"
GAME = "--steps 2 --games-per-scene 2 --validations 1 --validation-games 4 --test-games 4"
GAME += " --beam 2 --questions 2 --words 4"
TINY = {
    "train (dqfd|dqn|ppo)": POLICY,
    "train parse": SEQUENCE,
    "train chat": f"{SEQUENCE} --judge words --subwords 400 --most-tokens 8",
    "train guesswhat": f"{GAME} --oracle.encoder lstm --guesser.encoder lstm --reinforce.batch 4",
    "train expert": "--steps 2 --test-pairs 4 --model m",
    "eval": "-n 4",
}
STAND_INS = {
    "path/to/multiwoz": "multiwoz21",
    "path/to/download": "sgd",
    "path/to/guesswhat": "guesswhat",
    "instances_train.json": "coco/instances_with_polygons_sample.json.gz",
    "path/to/personachat": "personachat/En_persona_valid.json.gz",
    "path/to/dailydialog": "sgd",
    "path/to/treebank": "ptb-sample",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


class Parsed(BaseException):
    pass


@pytest.fixture
def home(data, monkeypatch, tmp_path):
    """What a reader is taken to have."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, sockets: None)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name, count in (("wines.csv", 60), ("new-wines.csv", 50)):
        write_csv(tmp_path / name, cellar_rows(count))
    (tmp_path / "own.csv").write_text("prompt,reply\nHi,Hello\n")
    tiny_corpus_and_encoder(tmp_path)
    return tmp_path


def follow(line, parlour_, data, monkeypatch):
    words = shlex.split(line, comments=True)
    words = words[words.index("parlour") + 1 :]
    if any(mark in line for mark in ONLY_PARSED):
        with monkeypatch.context() as patch, pytest.raises(Parsed):
            patch.setattr(tyro, "cli", lambda *a, cli=tyro.cli, **k: cli(*a, **k) and stop())
            parlour_.run(*(word.replace("runs/on-gpu", "runs/chat") for word in words))
        return
    words = [str(data / STAND_INS[word]) if word in STAND_INS else word for word in words]
    for flag in {"--out", "--save"} & {*words}:
        while Path(words[place := words.index(flag) + 1]).exists():  # pages repeat each other
            words[place] += "-again"
    words += [
        w for start, own in TINY.items() if re.match(start, " ".join(words)) for w in own.split()
    ]
    if words[0] == "serve":
        words += ["--port", 0]
    if words[:2] == ["rate", "tally"]:
        for copy in ("copy-1.csv", "copy-2.csv"):
            shutil.copy("sheet.csv", copy)
    monkeypatch.setattr(sys, "stdin", io.StringIO("hello\n/quit\n"))
    assert parlour_.run(*words) == 0, f"{line}\n{parlour_.err}"


def stop():
    raise Parsed


def test_the_manual_can_be_followed(parlour_, data, home, monkeypatch):
    followed = 0
    for page in PAGES:
        for line in "".join(blocks(page, "sh")).splitlines():
            if re.match("parlour|torchrun", line):
                follow(line, parlour_, data, monkeypatch)
                followed += 1
        for example in blocks(page, "python") if page.name != "extending.md" else ():
            exec(example, {})
    assert followed > 50


def test_an_expert_takes_one_file_and_one_line(parlour_, monkeypatch, tmp_path):
    example, place, _, _, line = additions()["new_expert.py"]
    package = Path(place).relative_to("src").parent.as_posix().replace("/", ".")
    shutil.copy(example, tmp_path / Path(place).name)
    monkeypatch.setattr(f"{package}.__path__", [*import_module(package).__path__, str(tmp_path)])
    ((name, expert),) = eval(f"{{{line}}}", vars(policies)).items()
    monkeypatch.setitem(policies.BUILT_IN, name, expert)
    assert 0.3 < parlour_("eval", name, "-n", 300)["success"] < 1
    taught = parlour_("train", "dqfd", "--expert", name, *POLICY.split(), "--out", tmp_path / "r")
    assert taught["expert"]["before"]["n"] == 5


def additions():
    pattern = (
        r"Copy \[`examples/(\S+)`\].*?`(src/\S+)`.*?`(\w+)` in\s`(src/\S+)`.*?python\n(.*?)\n`"
    )
    found = re.findall(pattern, (ROOT / "docs/extending.md").read_text(), re.S)
    return {name: (ROOT / "examples" / name, *rest) for name, *rest in found}


def test_a_task_and_a_decoder_each_take_one_file_and_one_line(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src")
    for example, place, table, file, line in map(
        additions().get, ["new_task.py", "new_decoder.py"]
    ):
        shutil.copy(example, tmp_path / place)
        source = (tmp_path / file).read_text()
        opening = re.search(f"^{table}\\b.*", source, re.M)[0]
        added = f"{opening}\n{line}"  # a dictionary gains an entry; a tuple is assigned again
        (tmp_path / file).write_text(source.replace(opening, added))

    def answer(*words):
        done = run_parlour(*words, "--json", PYTHONPATH=str(tmp_path / "src"))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    flags = ["--steps", 150, "--width", 32, "--learning-rate", 0.02, "--threads", 1]
    assert answer("train", "reverse", *flags, "--out", tmp_path / "run")["eval"]["exact"] > 0.9
    assert answer("predict", tmp_path / "run", "faced", "--decoder", "min-p")["outputs"] == [
        "decaf"
    ]


def test_the_examples_of_toml_are_sound(tmp_path):
    (study,) = blocks(ROOT / "docs/studies.md", "toml")
    assert len(plan(Study(**tomllib.loads(study)), tmp_path, tmp_path, None)) == 10
    (world,) = blocks(ROOT / "docs/worlds.md", "toml")
    assert [*Spec(**tomllib.loads(world)).domains] == ["wine"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_extras_and_make_targets_exist(page):
    text = page.read_text()
    extras = (ROOT / "pyproject.toml").read_text()
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", text)):
        linked = page.parent / target if target else page
        assert linked.exists()
        titles = re.findall("^#+ (.*)", linked.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
        ]
    for names in re.findall(r'pip install --editable "\.\[(.*)\]"', text):
        assert all(f"\n{name} = [" in extras for name in names.split(","))
    for target in re.findall(r"(?:^|`)make ([\w-]+)", text, re.M):
        assert (
            subprocess.run(["make", "--dry-run", target], cwd=ROOT, capture_output=True).returncode
            == 0
        )


def test_every_command_is_listed():
    listed = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMANDS if f"`{name}" not in listed] == []
