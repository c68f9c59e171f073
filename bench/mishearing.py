"""How the shipped NLU errs on validation turns, and how sure it is when it does.

    python bench/mishearing.py DATA [--turns 2500] [--errors errors.jsonl]

The realistic users' mishearing is fitted to these figures. MultiWOZ's validation split is in the
NLU's training data, so the turns that training set aside are given by themselves. SGD's dev split
was never trained on, and some of its services are new to the NLU.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from timing import heading, report

from parlour.agent.policies import BUILT_IN
from parlour.agent.wire import from_wire
from parlour.archives.archive import list_download
from parlour.dialogue.acts import RELATIONS, Act, Intent
from parlour.evaluation.evaluate import evaluate
from parlour.evaluation.speech import last_domain
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.nlg.user.wordings import Voice
from parlour.nlu.decoding import decode
from parlour.nlu.example import Example
from parlour.nlu.features import Featurizer
from parlour.nlu.mentions.words import text_key
from parlour.nlu.model import model_folder, open_model
from parlour.nlu.schema import schema_of
from parlour.sim.users import COOPERATIVE, UserConfig
from parlour.tasks.nlu import data
from parlour.tasks.nlu.sources import multiwoz, sgd
from parlour.world.codec import Codec
from parlour.world.importers import write_world
from parlour.world.world import World

FATES = ("right", "lost", "other value", "other slot")
EDGES = (0.5, 0.8, 0.95)
BANDS = ("under 0.5", "0.5 to 0.8", "0.8 to 0.95", "over 0.95")

Normalise = Callable[[Act], object]


class Stated(NamedTuple):
    """An act with a value, in a form that compares."""

    domain: str
    slot: str
    value: object


class Errors:
    """What became of the labelled acts of some turns."""

    def __init__(self, normalise: Normalise) -> None:
        self.normalise = normalise
        self.counts = Counter[str]()
        self.confidences: dict[str, list[float]] = {"right": [], "wrong": [], "spurious": []}
        self.misses: list[dict[str, object]] = []

    def add(self, example: Example, understood: list[Act]) -> None:
        meant = self._stated(example.acts)
        heard = self._stated(understood)
        unmatched = {stated: act for stated, act in heard.items() if stated not in meant}
        for stated, act in meant.items():
            fate, match = _fate(stated, heard, unmatched)
            self.counts[fate] += 1
            if match:
                kind = "right" if fate == "right" else "wrong"
                self.confidences[kind].append(heard[match].confidence)
                unmatched.pop(match, None)
            if fate != "right":
                self._note(fate, example, act, heard[match] if match else None)
        for act in unmatched.values():
            self.confidences["spurious"].append(act.confidence)
            self._note("spurious", example, None, act)
        asked = _requests(example.acts)
        self.counts["requests"] += len(asked)
        self.counts["requests lost"] += len(asked - _requests(understood))
        self.counts["spurious requests"] += len(_requests(understood) - asked)
        self.counts["turns"] += 1

    def _stated(self, acts: list[Act]) -> dict[Stated, Act]:
        """Corpora do not label relations, so "after 10:00" counts as the value 10:00."""
        acts = [_with_unknown_value(act) for act in acts]
        return {
            Stated(act.domain, act.slot, self.normalise(act)): act
            for act in acts
            if act.intent in RELATIONS and act.slot and act.value
        }

    def _note(self, fate: str, example: Example, meant: Act | None, heard: Act | None) -> None:
        acts = {
            name: [act.domain, act.slot, act.value, round(act.confidence, 2)]
            for name, act in {"meant": meant, "heard": heard}.items()
            if act
        }
        self.misses.append({"fate": fate, "text": example.text} | acts)


def _with_unknown_value(act: Act) -> Act:
    """Corpora label with an Inform a value that the table lacks."""
    is_unknown_value = act.intent == Intent.UNKNOWN and act.slot
    return replace(act, intent=Intent.INFORM, value=act.words) if is_unknown_value else act


def _fate(
    stated: Stated, heard: dict[Stated, Act], unmatched: dict[Stated, Act]
) -> tuple[str, Stated | None]:
    if stated in heard:
        return "right", stated
    for other in unmatched:
        if (other.domain, other.slot) == (stated.domain, stated.slot):
            return "other value", other
    for other in unmatched:
        if other.value == stated.value:
            return "other slot", other
    return "lost", None


def _requests(acts: list[Act]) -> set[tuple[str, str]]:
    return {(act.domain, act.slot) for act in acts if act.intent == Intent.REQUEST and act.slot}


def errors_on(examples: list[Example], normalise: Normalise) -> Errors:
    """Each turn is read after the corpus's own agent, with the labelled domain in focus."""
    model = open_model(model_folder(None))
    featurizers: dict[int, Featurizer] = {}
    errors = Errors(normalise)
    for example in examples:
        schema = id(example.domains)
        if schema not in featurizers:
            featurizers[schema] = Featurizer(example.domains, model.encoder, model.card.paraphrases)
        turn = featurizers[schema](example.text, example.system_acts, example.domain, example.now)
        errors.add(example, decode(turn, model(turn)))
    return errors


def as_the_world_does(world: World) -> Normalise:
    codec = Codec(world)

    def normalise(act: Act) -> int:
        slot = world.schema.slots[world.schema.domain_names.index(act.domain)][act.slot]
        return codec.constraint(world.schema.fields[slot], act.value)

    return normalise


def simulated_turns(world: World, dialogues: int) -> Iterator[Example]:
    """The cooperative users of validation dialogues in the wordings of training."""
    transcripts: list[dict] = []
    users = UserConfig(users=COOPERATIVE)
    evaluate(world, BUILT_IN["rule"], dialogues, 0, users, "validation", transcripts.append)
    domains = schema_of(world)
    say = UserNLG(world)
    seeds = Random(0)
    for transcript in transcripts:
        focus = ""
        reply: list[Act] = []
        for turn in transcript["turns"]:
            acts = from_wire(world, turn["user"])
            asked = tuple(act.slot for act in reply if act.intent == Intent.REQUEST)
            if text := say(acts, UserContext(focus, asked), Voice(seeds.getrandbits(32))):
                yield Example(domains, text, acts, "", reply, domain=focus)
            focus = last_domain(acts, focus)
            reply = from_wire(world, turn["system"] or [], focus)


def measure(folder: Path, turns: int) -> dict[str, Errors]:
    def sample(examples: list[Example]) -> list[Example]:
        return Random(0).sample(examples, min(turns, len(examples)))

    with TemporaryDirectory() as scratch:
        write_world([folder / "multiwoz21"], Path(scratch), paper_state=False)
        world = World(Path(scratch))
        coded = as_the_world_does(world)
        people = list(multiwoz.read(list_download(folder / "multiwoz21" / "val.json.zip"), world))
        trained, validated, tested = (part[""] for part in data.split({"": people}))
        dev = list(sgd.read(list_download(folder / "language" / "sgd" / "dev.tar.xz"), "dev"))
        simulated = list(simulated_turns(world, 1 + turns // 5))
        return {
            "MultiWOZ, trained on": errors_on(sample(trained), coded),
            "MultiWOZ, set aside": errors_on(sample(validated + tested), coded),
            "SGD dev": errors_on(sample(dev), lambda act: text_key(act.value)),
            "Simulated": errors_on(sample(simulated), coded),
        }


def show(results: dict[str, Errors]) -> None:
    heading("Turns", "n", "Values", *FATES, "Spurious a turn", "Requests", "lost", "Spurious")
    for name, errors in results.items():
        counts = errors.counts
        values = sum(counts[fate] for fate in FATES)
        report(
            name,
            counts["turns"],
            values,
            *(f"{counts[fate] / values:.3f}" for fate in FATES),
            f"{len(errors.confidences['spurious']) / counts['turns']:.3f}",
            counts["requests"],
            f"{counts['requests lost'] / counts['requests']:.3f}",
            f"{counts['spurious requests'] / counts['turns']:.3f}",
        )
    heading("Turns", "Heard", "n", *BANDS)
    for name, errors in results.items():
        for kind, confidences in errors.confidences.items():
            bands = np.bincount(np.digitize(confidences, EDGES), minlength=len(BANDS))
            shares = bands / max(1, len(confidences))
            report(name, kind, len(confidences), *(f"{share:.3f}" for share in shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora, as for the tests")
    parser.add_argument("--turns", type=int, default=2500, help="of each source")
    parser.add_argument("--errors", type=Path, help="a JSON Lines file for every error")
    args = parser.parse_args()
    results = measure(args.data, args.turns)
    show(results)
    if args.errors:
        misses = ({"source": name} | miss for name, own in results.items() for miss in own.misses)
        args.errors.write_text("".join(json.dumps(miss) + "\n" for miss in misses))


if __name__ == "__main__":
    main()
