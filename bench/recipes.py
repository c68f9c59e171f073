"""Train each model under its defaults, with an empty cache. The other benchmarks use these runs.

A run that is already under --runs is not trained again: delete it to retake its timing.
"""

import json
import tempfile

from timing import Cost, command, flags, heading, report, scored

SCENES = [f"coco/instances_guesswhat_{split}.json.gz" for split in ("train", "valid", "test")]
PLAYERS = ("oracle", "guesser", "questioner")
RUNS = {
    "caption": ("caption", ["coco/captions_val2017.json.gz"]),
    "photos": ("caption", ["coco/captions_photos.json"]),
    "parse": ("parse", ["ptb-sample"]),
    "speech": ("speech", ["timit-sample"]),
    "chat": ("chat", ["dailydialog"]),
    "guesswhat": ("guesswhat", [*SCENES, "guesswhat"]),
    "drawn": ("guesswhat", []),
    "expert": ("expert", ["multiwoz21"]),
}
# Not defaults, but what a peer is written for; trained until they say things of a usual length.
FOR_PEERS = {
    "glimpse": ("chat", ["dailydialog"], "--architecture", "glimpse", "--steps", 1_000),
    "paper": (
        *("guesswhat", SCENES, "--preset", "paper", "--steps", 1_000),
        *("--stages", *PLAYERS),
        *(word for stage in PLAYERS for word in (f"--{stage}.learning-rate", 0.002)),
    ),
}


def run_of(name, args):
    folder, (recipe, paths, *others) = args.runs / name, (RUNS | FOR_PEERS)[name]
    if not folder.exists():
        data = ["--data", *(args.data / path for path in paths)] if paths else []
        with tempfile.TemporaryDirectory() as cache:
            cost = command("train", recipe, *data, *others, "--out", folder, PARLOUR_CACHE=cache)[1]
        folder.with_suffix(".cost").write_text(json.dumps(cost))
    return folder


if __name__ == "__main__":
    args = flags(__doc__)
    heading("Command", "Time and memory", "Result")
    for name, (recipe, paths) in RUNS.items():
        folder = run_of(name, args)
        cost = Cost(*json.loads(folder.with_suffix(".cost").read_text()))
        scores = json.loads((folder / "result.json").read_text())["eval"]
        report(f"`train {recipe}` on {paths[0] if paths else 'drawn scenes'}", cost, scored(scores))
