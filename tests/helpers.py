import csv
import gzip
import json
import os
import random
import shutil
import subprocess
import sys

from parlour import World
from parlour.agent.policies import BUILT_IN
from parlour.evaluation.evaluate import evaluate
from parlour.sim.batch import Stage
from parlour.sim.users import UserConfig
from parlour.world.conversation import Conversation, verdict


def acts(text):
    """'Inform/Inn/Stars/3; Request/Inn/Phone/?' as a turn."""
    return [act.strip().split("/") for act in text.split(";") if act.strip()]


def recorded(data, name):
    with gzip.open(data / "convlab2-reference" / f"{name}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def transcripts(world, policy="rule", n=300, seed=0, **users):
    users.setdefault("users", "cooperative")
    kept = []
    evaluate(world, BUILT_IN[policy], n, seed, UserConfig(**users), keep=kept.append)
    return kept


def goals_met(world, n):
    """The share of cooperative users' goals that the expert meets. It should be all of them."""
    return evaluate(world, BUILT_IN["rule"], n, users=UserConfig(users="cooperative"))["success"]


def rows_of(world, domain):
    return [world.row(domain, n) for n in world.find(domain)]


def edited(world, folder, old="", new="", file="world.toml"):
    shutil.copytree(world.folder, folder, dirs_exist_ok=True)
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new, 1))
    return World.open(folder)


class Played:
    """One simulated user, met through strings alone."""

    def __init__(self, world, number, **users):
        users.setdefault("users", "cooperative")
        self.world, self.talk = world, Conversation(world, world.state_size())
        self.user = self.talk.meet_user(0, number, UserConfig(**users))
        self.talk.hear(self.user)
        self.goal, self.reward, self.replies = self.talk.goal.domains, 0.0, []

    def advice(self):
        batch = self.talk.batch
        batch.choose(batch.run(Stage.ADVISE).advice)
        batch.run(Stage.FILL)
        return self.talk.codec.decode(batch.dialogues.reply[0])

    def say(self, turn):
        self.replies += turn
        self.talk.reply(turn)
        self.reward += self.talk.batch.io.rewards[0]
        self.user = self.talk.user_responds()
        self.reward += self.talk.batch.io.rewards[0]
        self.talk.hear(self.user)
        return self.user

    def finish(self, twist=lambda played, turn: turn):
        while not self.talk.over:
            self.say(twist(self, self.advice()))
        return verdict(self.world, self.talk.batch, 0)


def first_user(world, fits, **users):
    return next(p for n in range(5000) if fits((p := Played(world, n, **users)).goal))


def tiny_encoder(folder, texts):
    """A small random BERT that knows the words of these texts."""
    import torch
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    words.normalizer, words.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    words.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=special))
    words.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_attention_heads": 4}
    config = BertConfig(
        vocab_size=words.get_vocab_size(), num_hidden_layers=2, initializer_range=0.1, **sizes
    )
    BertModel(config).save_pretrained(folder)
    return folder


def cellar_rows(count=240):
    """Generated wines, with a column of each kind."""
    rng = random.Random(0)
    firsts = ["Amber", "Briar", "Cinder", "Dune", "Ember", "Fallow", "Garnet", "Heron", "Indigo"]
    firsts += ["Juniper", "Kestrel", "Larch", "Moss", "Nettle", "Otter", "Plover"]
    lasts = ["Ridge", "Hollow", "Creek", "Terrace", "Quarry", "Meadow", "Bluff", "Orchard", "Cove"]
    lasts += ["Summit", "Grove", "Fell", "Brook", "Knoll"]
    grapes = ["Merlot", "Syrah", "Riesling", "Malbec", "Pinot Noir", "Pinot Gris"]
    return [
        {
            "Name": f"{firsts[n % 16]} {lasts[n // 16 % 14]}",  # the last few repeat the first
            "Colour": rng.choice(["Red", "White", "Rosé"]),
            "Country": rng.choice(["France", "Italy", "Chile", "Portugal", ""]),
            "Price": f"${rng.randrange(12, 120) / 2:.2f}",
            "Rating": str(rng.randrange(80, 100)),
            "Organic": rng.choice(["TRUE", "FALSE"]),
            "Grapes": "; ".join(rng.sample(grapes, rng.randint(1, 3))),
            "Bottled": f"20{rng.randint(15, 24)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            "SKU": f"{rng.randrange(10**5):06}",
            "Note": rng.choice(["Firm and long", "=1+1", "<img src=x onerror=alert(1)>", "'; --"]),
        }
        for n in range(count)
    ]


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def tiny_corpus_and_encoder(folder):
    """The flags that give `train expert` these."""
    lines = [f"1 is it {n} ?\tit is {n}" for n in range(40)]
    (folder / "chat.txt").write_text("\n".join(lines))
    return ["--data", folder / "chat.txt", "--model", tiny_encoder(folder / "m", lines)]


def run_parlour(*words, **environment):
    """In a process of its own."""
    line = [sys.executable, "-m", "parlour", *map(str, words)]
    return subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)
