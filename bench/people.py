"""The shape of people's dialogues, beside that of the simulated users with the rule expert.

    python bench/people.py DATA [--saved FILE...] [-n 2000]

The simulated users are calibrated on the validation splits. `--saved` adds files of `eval --save`.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import heading, report

import parlour
from parlour.agent.policies import BUILT_IN
from parlour.corpora.dialogues import read_corpus
from parlour.corpora.dialogues.task_oriented import simulated_turns
from parlour.corpora.records import RecordedTurn
from parlour.evaluation.dialogue_statistics import STATISTICS, dialogue_statistics
from parlour.evaluation.evaluate import evaluate
from parlour.sim.users import COOPERATIVE, REALISTIC, UserConfig
from parlour.world.importers import write_world

PEOPLE = {
    "MultiWOZ 2.1, validation": "multiwoz21/val.json.zip",
    "MultiWOZ 2.1, test": "multiwoz21/test.json.zip",
    "SGD, dev": "language/sgd/dev.tar.xz",
}
USERS = {f"Simulated, {kind}": UserConfig(users=kind) for kind in (REALISTIC, COOPERATIVE)}

Dialogues = list[list[RecordedTurn]]


def recorded(path: Path) -> Dialogues:
    return [dialogue.turns for dialogue in read_corpus(path).dialogues]


def simulated(multiwoz: Path, n: int) -> Iterator[tuple[str, Dialogues]]:
    with TemporaryDirectory() as scratch:
        write_world([multiwoz], Path(scratch), paper_state=False)
        world = parlour.World(Path(scratch))
        rule = BUILT_IN["rule"]
        for name, users in USERS.items():
            transcripts: list[dict] = []
            evaluate(world, rule, n, users=users, split="validation", keep=transcripts.append)
            yield name, [simulated_turns(transcript) for transcript in transcripts]


def show(name: str, dialogues: Dialogues) -> None:
    figures = dialogue_statistics(dialogues)
    cells = [
        "{:.2f} ({:.2f} to {:.2f})".format(figures[key], *figures[f"{key}_ci95"])
        for key in STATISTICS
    ]
    report(name, f"{figures['n']:,}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora, as for the tests")
    parser.add_argument("--saved", type=Path, nargs="*", default=[], help="files of eval --save")
    parser.add_argument("-n", type=int, default=2000, help="dialogues to simulate")
    args = parser.parse_args()
    heading("Dialogues", "n", *(key.replace("_", " ").capitalize() for key in STATISTICS))
    for name, path in PEOPLE.items():
        show(name, recorded(args.data / path))
    for name, dialogues in simulated(args.data / "multiwoz21", args.n):
        show(name, dialogues)
    for path in args.saved:
        show(path.name, recorded(path))


if __name__ == "__main__":
    main()
