import json
import os
from functools import cache
from pathlib import Path

os.environ["PARLOUR_DEVICE"] = "cpu"
os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before Numba is imported; subprocesses inherit it

import pytest
import torch
from helpers import cellar_rows, write_csv
from hypothesis import settings

from parlour import World
from parlour.cli import main
from parlour.world.importers import write_world

pytest_plugins = ["browsing", "postgres"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Prepared corpora and stores go here, not into the user's folders."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ["PARLOUR_CACHE"] = str(shared / "cache")
    os.environ["PARLOUR_STORES"] = str(base / "stores")


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    """It also undoes a test's --device."""
    monkeypatch.setenv("PARLOUR_DEVICE", "cpu")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With two workers, one compiles the simulator while the other trains the networks."""
    simulated = ("concierge", "/sim/", "/world/", "/agent/", "/evaluation/", "/bookings/", "/store/")
    simulated += ("test_api", "test_commands", "test_training", "test_study.")
    simulated += ("runs/", "WithTheSimulator", "test_a_policy_", "test_an_expert_learns")
    for item in items:
        is_simulated = any(name in item.nodeid.partition("[")[0] for name in simulated)
        item.add_marker(pytest.mark.xdist_group("simulator" if is_simulated else "networks"))


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A run of a sequence recipe on generated data, by its name. Each is trained once."""
    steps = {"caption": 500, "parse": 200, "speech": 120, "chat": 350}

    @cache
    def run_of(name):
        folder = tmp_path_factory.mktemp("runs") / name
        small = ["--steps", str(steps[name])]
        small += [] if name == "chat" else ["--width", "64", "--learning-rate", "0.015"]
        small += ["--validations", "2", "--validation-examples", "100", "--test-examples", "150"]
        assert main(["train", name, "--out", str(folder), *small, "--threads", "1", "--json"]) == 0
        return folder

    return run_of


@pytest.fixture(scope="session")
def game_run(tmp_path_factory):
    """GuessWhat?! on drawn scenes, a fifth as long as the default."""
    folder = tmp_path_factory.mktemp("runs") / "game"
    flags = ["--games-per-scene", "2", "--test-games", "200", "--validation-games", "100"]
    flags += ["--validations", "1", "--beam", "2", "--threads", "1", "--reinforce.batch", "96"]
    for stage, steps in {
        "oracle": 700,
        "guesser": 350,
        "questioner": 150,
        "reinforce": 120,
    }.items():
        flags += [f"--{stage}.steps", str(steps), f"--{stage}.learning-rate", "0.01"]
    flags += ["--reinforce.learning-rate", "0.004", "--oracle.learning-rate", "0.006"]
    flags += ["--oracle.width", "64", "--guesser.width", "64", "--questioner.width", "64"]
    assert main(["train", "guesswhat", "--out", str(folder), *flags, "--json"]) == 0
    return folder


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
def cellar_run(cellar):
    folder = cellar.folder.parent / "run"
    flags = ["--world", str(cellar.folder), "--steps", "60000", "--validations", "3"]
    assert main(["train", "dqfd", "--out", str(folder), *flags, "--json"]) == 0
    return folder


@pytest.fixture(params=["town", "multiwoz"])
def world(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def town_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "town"
    assert main(["demo", "--out", str(folder), "--steps", "120000", "--json"]) == 0
    return folder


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
