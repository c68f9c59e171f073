"""Do 20 corrections mend paraphrases that were not trained on, and harm nothing else?

The corrections are the first 20 turns of corrections/turns.txt that the shipped NLU misreads. The
control is the held-out cases, on other tables, which the training is not given.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import parlour
from parlour.dialogue.acts import Act, Intent
from parlour.evaluation.cases.meanings import spelt
from parlour.evaluation.cases.playing import play_case, play_on_tables
from parlour.evaluation.cases.reading import CASES_FILE, WORLD_FOLDER, Case, open_cases
from parlour.runs.intervals import wilson

HERE = Path(__file__).with_name("corrections")
TABLE = Path(__file__).parents[1] / "examples" / "tents.csv"
HELD_OUT = Path(__file__).with_name("held_out")
CORRECTIONS = 20
WORDINGS = ("corrected", "for tuning", "same key phrase", "other words")
load = partial(parlour.load, TABLE, book=["quantity"])


def act_of(world: parlour.World, label: str) -> Act:
    """From "Inform season winter": an intent, and then any slot and value."""
    intent, _, rest = label.partition(" ")
    [(name, domain)] = world.spec.domains.items()
    slots = {slot.partition(" (")[0].lower(): slot for slot in domain.slots}
    words = next((words for words in slots if rest.startswith(words)), "")
    domain_name = "" if intent in ("bye", "thank") else name
    return Act(Intent(intent), domain_name, slots.get(words, ""), rest.removeprefix(words).strip())


def meanings(world: parlour.World) -> list[dict[str, Case]]:
    """For each meaning, a case of each wording, as said just after an offer."""
    [(name, domain)] = world.spec.domains.items()
    offer = [["Recommend", domain.act, domain.slots[domain.key].act, "none"]]
    found = []
    for number, paragraph in enumerate((HERE / "turns.txt").read_text().split("\n\n")[1:], 1):
        label, *texts = paragraph.splitlines()
        turn = {"means": spelt(world, [act_of(world, label)]), "after": offer, "domain": name}
        cases = [Case(id=f"turn-{number}", turns=[{"say": text, **turn}]) for text in texts]
        found.append(dict(zip(WORDINGS, cases, strict=True)))
    return found


def control(nlu: Path | str) -> list[bool]:
    passed = []
    for name in ("shoppers", "orders"):
        with open_cases(HELD_OUT / name, with_tables=True) as cases:
            passed += [not miss for miss in play_on_tables(partial(parlour.load, nlu=nlu), cases)]
    return passed


def show(name: str, before: list[bool], after: list[bool]) -> None:
    def share(passed: list[bool]) -> str:
        low, high = wilson(sum(passed), len(passed))
        return f"{sum(passed):3} ({low:.2f} to {high:.2f})"

    lost = sum(was and not now for was, now in zip(before, after, strict=True))
    print(f"{name:16} of {len(before):3}: {share(before)} -> {share(after)}, {lost} lost")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", type=json.loads, help="settings to try, as JSON; scores no test")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    shipped = load()
    misread = [own for own in meanings(shipped.world) if play_case(shipped, own["corrected"])]
    chosen = misread[:CORRECTIONS]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lines = [own["corrected"].model_dump_json(exclude_defaults=True) + "\n" for own in chosen]
        (folder / CASES_FILE).write_text("".join(lines))
        shipped.world.copy_to(folder / WORLD_FOLDER)
        settings = {"data": [folder], "cases": [HERE / "old.jsonl"], "seed": args.seed}
        started = time.process_time()
        run = parlour.train("nlu", out=folder / "run", **settings, **(args.tune or {}))
        print(f"Trained in {time.process_time() - started:.0f} s of CPU: {run.result['eval']}")

        trained = load(nlu=run.folder)
        for wording in WORDINGS if args.tune is None else WORDINGS[:2]:
            cases = [own[wording] for own in chosen]
            before = [not play_case(shipped, case) for case in cases]
            misses = [play_case(trained, case) for case in cases]
            show(wording, before, [not miss for miss in misses])
            for miss in filter(None, misses if args.tune is not None else ()):
                print(f"    {miss['dialogue'][0]}: {miss['got']}")
        if args.tune is None:
            show("control", control(""), control(run.folder))


if __name__ == "__main__":
    main()
