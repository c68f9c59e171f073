import gc
import json
import os
import shutil
from pathlib import Path

os.environ["PARLOUR_DEVICE"] = "cpu"
os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before Numba is imported; subprocesses inherit it

import pytest
import torch
from filelock import FileLock
from helpers import cellar_rows, write_csv
from hypothesis import settings

from parlour import World
from parlour.cli import main
from parlour.world.importers import write_world

pytest_plugins = ["browsing", "postgres"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)

# Each worker takes the next file when it is free. The first compiles the simulator, while the
# other is kept busy by files that do not need it. Long files come early, so that both end together.
ORDER = (
    "test_manual.py",
    "cli/test_guesswhat.py",
    "serve/test_model_tabs.py",
    "tasks/guesswhat/",
    "tasks/chat/",
    "tasks/caption/",
    "tasks/speech/",
    "tasks/parse/",
    "decode/",
    "corpora/",
    "study/",
    "faults/",
    "cli/",
    "tasks/",
    "nets/",
    "serve/",
    "learn/",
    "evaluation/",
    "nlu/",
    "store/",
    "world/",
    "agent/",
    "",
)


def pytest_collection_modifyitems(items):
    def turn(item):
        path = item.nodeid.removeprefix("tests/")
        return next(place for place, start in enumerate(ORDER) if path.startswith(start))

    items.sort(key=turn)
    # Otherwise a tenth of the time goes to searching the libraries' objects for garbage.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One for all workers. Name one in PARLOUR_TEST_FOLDER to keep trained runs for next time."""
    base = tmp_path_factory.getbasetemp()
    common = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = Path(os.environ.get("PARLOUR_TEST_FOLDER", common))
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(shared_folder, tmp_path_factory):
    """Prepared corpora and stores go here, not into the user's folders."""
    os.environ["PARLOUR_CACHE"] = str(shared_folder / "cache")
    os.environ["PARLOUR_STORES"] = str(tmp_path_factory.getbasetemp() / "stores")


@pytest.fixture(scope="session")
def train_once(shared_folder, tmp_path_factory):
    """This worker's copy of the run that a command trains. Whoever asks first trains it."""
    copies = tmp_path_factory.mktemp("runs")

    def run_of(name, *words):
        folder = shared_folder / "trained" / name
        with FileLock(shared_folder / f"{name}.lock"):
            if not (folder / "result.json").exists():
                shutil.rmtree(folder, ignore_errors=True)
                assert main([*map(str, words), "--out", str(folder), "--json"]) == 0
        if not (copies / name).exists():
            shutil.copytree(folder, copies / name)
        return copies / name

    return run_of


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    """It also undoes a test's --device."""
    monkeypatch.setenv("PARLOUR_DEVICE", "cpu")


@pytest.fixture(scope="session")
def trained(train_once):
    """A run of a sequence recipe on generated data, by its name."""
    steps = {"caption": 500, "parse": 200, "speech": 120, "chat": 350}

    def run_of(name):
        flags = ["--steps", steps[name], "--threads", 1, "--validations", 2]
        flags += ["--validation-examples", 100, "--test-examples", 150]
        if name != "chat":
            flags += ["--width", 64, "--learning-rate", 0.015]
        return train_once(name, "train", name, *flags)

    return run_of


@pytest.fixture(scope="session")
def game_run(train_once):
    """GuessWhat?! on drawn scenes, with small networks and few updates."""
    flags = """
        --games-per-scene 2 --test-games 200 --validation-games 100 --validations 1
        --beam 2 --threads 1
        --oracle.steps 600 --oracle.batch 48 --oracle.learning-rate 0.006
        --oracle.width 64 --oracle.embedding 24
        --guesser.steps 150 --guesser.batch 48 --guesser.learning-rate 0.01
        --guesser.width 48 --guesser.embedding 24
        --questioner.steps 150 --questioner.learning-rate 0.01 --questioner.width 64
        --reinforce.steps 100 --reinforce.batch 96 --reinforce.learning-rate 0.002
    """
    return train_once("game", "train", "guesswhat", *flags.split())


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("PARLOUR_DATA")
    if not folder or not Path(folder).is_dir():
        refuse = pytest.fail if os.environ.get("PARLOUR_NO_SKIPS") else pytest.skip
        refuse("set PARLOUR_DATA to the folder of real corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    write_world([Path("town")], folder, paper_state=False)
    return World.open(folder)


@pytest.fixture(scope="session")
def multiwoz(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("multiwoz")
    write_world([data / "multiwoz21"], folder, paper_state=False)
    return World.open(folder)


@pytest.fixture(scope="session")
def cellar(tmp_path_factory):
    """A world made from a table, with bookings."""
    folder = tmp_path_factory.mktemp("cellar")
    table = write_csv(folder / "wines.csv", cellar_rows())
    flags = ["--book", "quantity", "day", "--search", "colour", "country", "price", "rating"]
    flags += ["organic", "grapes", "bottled"]
    assert main(["world", "new", str(table), "--out", str(folder / "world"), *flags]) == 0
    return World.open(folder / "world")


@pytest.fixture(scope="session")
def cellar_run(train_once, cellar):
    flags = ["--world", cellar.folder, "--steps", 60_000, "--validations", 3]
    return train_once("run", "train", "dqfd", *flags)


@pytest.fixture(params=["town", "multiwoz"])
def world(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def town_run(train_once):
    return train_once("town", "demo", "--steps", 120_000)


class Command:
    def __init__(self, capsys):
        self.capsys = capsys

    def run(self, *words):
        self.capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        self.out, self.err = self.capsys.readouterr()
        return status

    def __call__(self, *words):
        assert self.run(*words, "--json") == 0, self.err
        return json.loads(self.out)

    def refuses(self, *words):
        assert self.run(*words) == 2
        assert "Traceback" not in self.err
        return self.err


@pytest.fixture
def parlour_(capsys):
    """Run a command in this process: its JSON, or with `.refuses` its complaint."""
    return Command(capsys)
