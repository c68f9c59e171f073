"""Make the runs and worlds in `0.3.0/`. Run it with that release on the path, not this source.

Each unfinished run is a copy of its finished namesake, taken at a checkpoint half-way. Reports are
left out for their size.
"""

import csv
import json
import shutil
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from parlour.learn.session import Session

from parlour.cli import main

OUT = Path(sys.argv[1])
POLICY = "--hidden 8 --episodes 8 --validations 2 --validation-dialogues 40 --test-dialogues 100"
DQFD = "--steps 1600 --demonstrations 400 --pretrain 200 --replay 900 --round-frames 200 --batch 32"
PPO = "--steps 3072 --batch 64 --horizon 32 --learning-rate 0.01 --noise 0.1"
PARSE = "--steps 40 --width 8 --batch 8 --dropout 0.2 --schedule linear --learning-rate 0.05 "
PARSE += "--validations 1 --validation-examples 4 --test-examples 8 --no-spelling --precision fp32"
GAME = "--steps 20 --games-per-scene 1 --test-games 20 --validation-games 8 --validations 1 "
GAME += "--beam 2 --reinforce.batch 8 --precision fp32"
for stage in ("oracle", "guesser", "questioner"):
    GAME += f" --{stage}.width 8 --{stage}.embedding 4"


def parlour(line):
    with redirect_stdout(StringIO()) as printed:
        assert main([*line.split(), "--json"]) == 0
    return json.loads(printed.getvalue())


def write_lamps(path):
    rng = Random(0)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Name", "Room", "Finish", "Price", "Dimmable"])
        for first in ("Arc", "Beacon", "Comet", "Dusk", "Flint", "Glow"):
            for last in ("Mini", "Tall", "Twin", "Wide"):
                room = rng.choice(["hall", "kitchen", "study"])
                finish = rng.choice(["brass", "chrome", "oak"])
                price = f"${rng.randrange(20, 200)}"
                table.writerow([f"{first} {last}", room, finish, price, rng.choice(["yes", "no"])])


def train(name, flags, copy_at=None):
    save = Session._save

    def save_and_copy(session, learner):
        save(session, learner)
        if learner.progress.updates == copy_at:
            shutil.copytree(OUT / name, OUT / f"{name}-unfinished")

    Session._save = save_and_copy
    parlour(f"train {name} {flags} --threads 1 --checkpoint-seconds 0 --out {OUT / name}")
    Session._save = save


with TemporaryDirectory() as scratch:
    write_lamps(Path(scratch, "lamps.csv"))
    parlour(f"world new {scratch}/lamps.csv --book quantity day --out {OUT}/world-format-2")
parlour(f"world new town --out {OUT}/world-format-1")
scores = {w.name: parlour(f"eval rule -n 200 --world {w}") for w in sorted(OUT.glob("world-*"))}
(OUT / "rule-scores.json").write_text(json.dumps(scores, indent=2) + "\n")
train("dqfd", f"{DQFD} {POLICY} --learning-rate 0.01 --world {OUT}/world-format-2", copy_at=224)
train("ppo", f"{PPO} {POLICY} --world {OUT}/world-format-1", copy_at=48)
train("parse", PARSE, copy_at=20)
train("guesswhat", GAME)
for file in [*OUT.rglob("report.html"), *OUT.rglob(".lock")]:
    file.unlink()
