"""Score understanding on our held-out cases, and on those in `cases` beside the corpora."""

import time
from pathlib import Path
from statistics import median

from timing import flags, heading, report, scored

import parlour
from parlour.dialogue.acts import Intent, intents_of
from parlour.evaluation.cases.playing import play_on_tables, score_cases
from parlour.evaluation.cases.reading import open_cases
from parlour.evaluation.tally import success_rate

SETS = ("sgd.tar.xz", "wikisql.tar.xz", "spider.tar.xz", "customers", "bookings")
HELD_OUT = Path(__file__).with_name("held_out")
DOUBTS = {Intent.CLARIFY, Intent.UNKNOWN, Intent.NOTICE}


class Watched:
    """An agent whose latest dialogue notes each turn's time, and whether it voiced a doubt."""

    def __init__(self, turns: list, table: str, **options: object) -> None:
        self.agent = parlour.load(table, **options)
        self.turns = turns

    def start(self, now: object) -> parlour.Dialogue:
        dialogue = self.agent.start(now=now)
        self.turns.clear()

        def say(text: str) -> str:
            started = time.perf_counter()
            reply = dialogue.respond(text).text
            said = [act for act in dialogue.state.system_acts if act.value != "trial"]
            self.turns.append((time.perf_counter() - started, not intents_of(said) & DOUBTS))
            return reply

        dialogue.say = say
        return dialogue


def measure(path: Path) -> list[str]:
    turns, outcomes, seconds, sure_and_right = [], [], [], []
    with open_cases(path, with_tables=True) as cases:
        by_id = {case.id: case for case in cases.cases}
        order = iter(sorted(by_id.values(), key=group_of(cases)))
        for miss in play_on_tables(lambda table, **o: Watched(turns, table, **o), cases):
            outcomes.append(miss)
            played = zip(next(order).turns, turns, strict=False)
            for number, (turn, (took, is_sure)) in enumerate(played, 1):
                seconds.append(took)
                if is_sure and turn.model_fields_set - {"say", "example"}:  # it has a check
                    sure_and_right.append(not miss or number < len(turns))
            turns.clear()
    sure = success_rate(sum(sure_and_right), len(sure_and_right))
    return [scored(score_cases(outcomes)), scored(sure), f"{1000 * median(seconds):.1f} ms"]


def group_of(cases: object):
    """Cases are played table by table, in the order in which their tables first appear."""
    groups = [(case.table, case.options) for case in cases.cases]
    return lambda case: groups.index((case.table, case.options))


if __name__ == "__main__":
    folder = flags(__doc__).data.parent / "cases"
    heading("Set", "Conversations right", "Checked turns with no doubt voiced, right", "A turn")
    for path in [*(folder / name for name in SETS), HELD_OUT / "shoppers", HELD_OUT / "orders"]:
        report(path.name.partition(".")[0], *measure(path))
