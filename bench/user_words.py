"""How varied the simulated user's words are, beside people's on the same world.

python bench/user_words.py DATA
"""

import re
import tempfile
from pathlib import Path
from random import Random

from timing import flags

from parlour.agent.wire import from_wire
from parlour.corpora.utterances import read_utterances
from parlour.dialogue.acts import Intent
from parlour.evaluation.speech import last_domain
from parlour.nlg.user import turns
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.nlg.user.wordings import Voice
from parlour.world.importers import write_world
from parlour.world.world import World

WORDS = 30_000  # of each speaker, since variety grows with the amount


def trigrams(texts: list[str]) -> int:
    """How many different ones there are in a random sample of so many words."""
    seen = set()
    count = 0
    for text in Random(0).sample(texts, len(texts)):
        words = re.findall(r"[a-z0-9:]+", text.lower().replace(" n't", "n't"))
        seen.update(zip(words, words[1:], words[2:], strict=False))
        count += len(words)
        if count >= WORDS:
            return len(seen)
    raise ValueError(f"only {count} words")


def spoken(world: World, dialogues: list, held_out: bool) -> list[str]:
    """The acts of people's turns, in the simulated user's words."""
    nlg = UserNLG(world)
    texts: list[str] = []
    for dialogue in dialogues:
        domain = ""
        for turn in dialogue:
            acts = from_wire(world, turn["acts"])
            if acts and all(act.intent != Intent.UNKNOWN for act in acts):
                texts.append(nlg(acts, UserContext(domain), Voice(len(texts), held_out)))
            domain = last_domain(acts, domain)
    return texts


def main() -> None:
    turns.TYPO_RATE = 0  # each typo would count as variety
    with tempfile.TemporaryDirectory() as scratch:
        write_world([flags(__doc__).data / "multiwoz21"], Path(scratch), paper_state=False)
        world = World.open(scratch)
        dialogues = list(read_utterances(world.folder / world.spec.utterances))
        people = trigrams([turn["text"] for own in dialogues for turn in own if turn["acts"]])
        print(f"| Speaker | Trigrams in {WORDS:,} words | Of people's |\n|---|---|---|")
        print(f"| People | {people:,} | |")
        for name, share in (("with the corpus", turns.MINED), ("own wordings alone", 0)):
            turns.MINED = share
            for split in ("train", "test"):
                count = trigrams(spoken(world, dialogues, held_out=split == "test"))
                print(f"| Simulated, {split} split, {name} | {count:,} | {count / people:.0%} |")


if __name__ == "__main__":
    main()
