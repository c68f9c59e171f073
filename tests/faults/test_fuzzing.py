"""However a file is damaged, a command reads it or refuses it by name. Nothing else may happen.

Where a format has a checksum, what is read must also be what the sound file holds.
"""

import os
import shutil
import signal
from pathlib import Path
from random import Random

import pytest

from parlour import InputError, World
from parlour.corpora import coco
from parlour.corpora.timit import read_audio
from parlour.corpora.utterances import read_utterances
from parlour.runs.tensors import read_tensors

from .damage import damaged
from .samples import BOXES, CORPORA, PHOTOS, SOUNDS, TABLES, dumped

TIMES = int(os.environ.get("PARLOUR_FUZZ", 12))  # for each sample
SEALED = (".gz", ".xz", ".bz2", ".7z", ".safetensors", ".png")
HANG = 20  # seconds of CPU, which a busy machine does not stretch


class Hang(BaseException):
    pass


def fuzz(path, read, names=None):
    """`read` gives a result, or raises InputError with a message that has one of the names."""

    def give_up(*_):
        raise Hang

    sound, whole, faults = path.read_bytes(), read(), []
    signal.signal(signal.SIGVTALRM, give_up)
    for seed in range(TIMES):
        path.write_bytes(damaged(path.name, sound, Random(f"{path.name} {seed}")))
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG)
        try:
            if read() != whole and path.name.endswith(SEALED):
                faults.append(f"seed {seed}: misread")
        except InputError as error:
            if not any(name in str(error) for name in names or [path.name]):
                faults.append(f"seed {seed}: names no file: {error}"[:300])
        except BaseException as error:  # a library in Rust panics with one
            frame = pytest.ExceptionInfo.from_current().traceback[-1]
            faults.append(
                f"seed {seed}: {Path(frame.path).name}:{frame.lineno + 1} {error!r}"[:300]
            )
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    path.write_bytes(sound)
    assert not faults, "\n".join(faults)


@pytest.fixture
def command(parlour_, tmp_path):
    def run(*words):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        if parlour_.run(*words):
            raise InputError(parlour_.err)
        return parlour_.out

    return lambda *words: lambda: run(*words)


def written(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize("name", CORPORA)
def test_corpora(command, tmp_path, name):
    fuzz(path := written(tmp_path, name, CORPORA[name]), command("data", "show", path))


def test_boxes_to_script_games_on(command, tmp_path):
    path = written(tmp_path, "instances.json", dumped(BOXES))
    fuzz(path, command("data", "script", path, "--out", tmp_path / "out"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PHOTOS | SOUNDS)
def test_photos_and_recordings(tmp_path, name):
    def read():
        data = path.read_bytes()
        return (
            coco.open_photo(data, name) if name in PHOTOS else read_audio(data, name)[0]
        ).tobytes()

    fuzz(path := written(tmp_path, name, (PHOTOS | SOUNDS)[name]), read)


def test_ratings(command, parlour_, tmp_path):
    saved = written(
        tmp_path, "saved.jsonl", dumped(*({"input": [p], "output": "b"} for p in "xyz"))
    )
    fuzz(saved, command("rate", "new", saved, saved, "--out", tmp_path / "out/sheet.csv"))
    parlour_("rate", "new", saved, saved, "--out", sheet := tmp_path / "sheet.csv")
    sheet.write_bytes(sheet.read_bytes().replace(b",\r\n", b",a\r\n"))
    for path in (sheet, tmp_path / "sheet.key.json"):
        fuzz(path, command("rate", "tally", sheet))


def test_labelled_turns(tmp_path):
    turn = {"text": "Hi", "acts": [["Inform", "Inn", "Area", "north"]], "after": []}
    path = written(tmp_path, "utterances.jsonl", dumped([turn, turn]))
    fuzz(path, lambda: [*read_utterances(path)])


@pytest.mark.parametrize("name", ["config.json", "lexicon.safetensors", "weights.safetensors"])
def test_a_parsers_run(command, trained, tmp_path, name):
    run = shutil.copytree(trained("parse"), tmp_path / "copy")
    fuzz(run / name, command("predict", run, "Ada sat."), ["copy"])


def test_the_header_of_tensors(trained, tmp_path):
    sound = (trained("parse") / "weights.safetensors").read_bytes()
    for old, new in ((b"F32", b"I32"), (b"bias", b"bjas")):
        with pytest.raises(InputError, match="was altered"):
            read_tensors(written(tmp_path, "w", sound.replace(old, new, 1)))


"""Its kernels are bounds-checked here, so an index out of range is a crash."""


@pytest.mark.parametrize("name", TABLES)
def test_tables(command, tmp_path, name):
    path = written(tmp_path, name, TABLES[name])
    fuzz(path, command("world", "new", path, "--out", tmp_path / "out"))


@pytest.mark.parametrize("kind", ["town", "cellar"])
@pytest.mark.parametrize("file", ["world.toml", "table"])
def test_worlds(command, request, tmp_path, kind, file):
    world = World.open(shutil.copytree(request.getfixturevalue(kind).folder, tmp_path / "copy"))
    path = world.folder / (file if "." in file else world.schema.domains[0].table)
    flags = ["--world", world.folder, "-n", 30, "--variety", 0.5, "--noise", 0.1]
    fuzz(path, command("eval", "random", *flags), ["copy"])


def test_saved_dialogues(command, parlour_, cellar, tmp_path):
    path, world = tmp_path / "saved.jsonl", ["--world", cellar.folder]
    parlour_("eval", "rule", *world, "-n", 3, "--save", path)
    fuzz(path, command("judge", path, *world))
    fuzz(path, command("data", "show", path))


@pytest.mark.parametrize(
    "name", ["config.json", "weights.safetensors", "composites.txt", "state.txt"]
)
def test_a_policys_run(command, town_run, tmp_path, name):
    run = shutil.copytree(town_run, tmp_path / "copy")
    fuzz(run / name, command("eval", run, "-n", 5), ["copy"])


@pytest.mark.parametrize("name", ["config.json", "result.json", "metrics.jsonl"])
def test_runs_to_compare(command, town_run, tmp_path, name):
    run = shutil.copytree(town_run, tmp_path / "copy")
    fuzz(run / name, command("compare", run, "--csv", tmp_path / "out/table.csv"), ["copy"])
