"""Time each kind of model through the command line, Python and HTTP, small and ten times larger."""

import base64
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
import soundfile
from recipes import run_of
from timing import command, flags, heading, python, report, serving

import parlour
from parlour.corpora.replies.mixture import Mixture
from parlour.corpora.treebank import read_trees, tree_files


def inputs_of(data, scratch):
    """None is from a corpus that its model was trained on, but for the photos."""
    trees = (t for e in tree_files([data / "gum"]) for t in read_trees(e.text(), e.place))
    replies = (pair.reply for pair in Mixture([data / "personachat"]))
    noise = np.random.default_rng(0).uniform(-1, 1, (40, 3 * 44_100))
    for number, samples in enumerate(noise):
        soundfile.write(scratch / f"{number}.flac", samples, 44_100)
    return {
        "parse": ("sentences", [" ".join(next(trees).words) for _ in range(2_000)]),
        "chat": ("prompts", [next(replies) for _ in range(1_000)]),
        "photos": ("photos", sorted(map(str, (data / "coco/images").iterdir()))[:100]),
        "speech": ("recordings of 3 s", [str(path) for path in scratch.glob("*.flac")]),
    }


def median(job, inputs):
    job(inputs[0])
    waits = []
    for given in inputs:
        started = time.perf_counter()
        job(given)
        waits.append(time.perf_counter() - started)
    return f"{1000 * np.median(waits):.0f} ms"


def loading(run):
    return python("-c", f"import parlour; parlour.load({str(run)!r})")[1]


def time_writer(run, unit, inputs, scratch):
    model = parlour.load(run)
    costs = []
    for some in (inputs[:1], inputs[::10], inputs):
        (scratch / "inputs").write_text("\n".join(some))
        costs.append(command("predict", run, "--from", scratch / "inputs")[1])
    few = inputs[:: max(1, len(inputs) // 20)]
    in_python = median(lambda given: model.predict([given]), few)

    def post(given):
        body = {"text": given}
        if model.takes != "text":
            body = {"file": base64.b64encode(Path(given).read_bytes()).decode()}
        client.post("/api/predictions", json=body).raise_for_status()

    with serving(run, "--store", scratch / "store") as (port, _), local(port) as client:
        by_http = median(post, few)
    what = f"`{model.recipe.__class__.__name__.lower()}`, {len(inputs) // 10:,} {unit}"
    report(what, loading(run), in_python, by_http, *costs, costs[2].over(costs[1]))


def time_game(run, photo, scratch):
    agent = parlour.load(run)
    body = {"photo": base64.b64encode(photo.read_bytes()).decode()}
    game = agent.start(photo)
    questions = [f"is it {n} from the left?" for n in range(20)]
    in_python = median(game.ask, questions)
    with serving(run, "--store", scratch / "games") as (port, _), local(port) as client:
        opened = client.post("/api/dialogues", json=body | {"role": "questioner"}).json()
        turns = f"/api/dialogues/{opened['id']}/turns"
        by_http = median(
            lambda q: client.post(turns, json={"text": q}).raise_for_status(), questions
        )
    command("eval", run, "-n", 1)  # prepares the scenes, if the cache lacks them
    costs = [command("eval", run, "-n", games)[1] for games in (1, 400, 4_000)]
    report(
        "`guesswhat`, 400 drawn games",
        loading(run),
        in_python,
        by_http,
        *costs,
        costs[2].over(costs[1]),
    )
    report(
        "A new game on a photo, its objects found", "", median(agent.start, [photo] * 3), *[""] * 5
    )


def local(port):
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)


if __name__ == "__main__":
    args = flags(__doc__)
    heading(
        *("Model, and a small job", "Import and load", "One, Python", "One, HTTP"),
        *("One, command", "Small", "Ten times", "Growth"),
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        inputs = inputs_of(args.data, scratch)
        for name, (unit, given) in inputs.items():
            time_writer(run_of(name, args), unit, given, scratch)
        time_game(run_of("drawn", args), Path(inputs["photos"][1][0]), scratch)
