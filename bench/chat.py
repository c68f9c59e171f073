"""Time chat's decoders beside their peers, and the reading of a generated Reddit dump."""

import json
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import plain_reranking
import psutil
import torch
from recipes import run_of
from timing import flags, heading, report, take_turns
from transformers import AutoModelForCausalLM

import parlour
from parlour.archives.archive import zstd
from parlour.corpora.replies.mixture import Mixture
from parlour.decode.settings import Decoding
from parlour.tasks.chat.corpus import prompt_and_reply
from parlour.tasks.chat.everyday import PROMPTS, STOCK_WORDS


def time_replies(run):
    model = parlour.load(run)
    shelf = model.corpus(model.recipe, model.recipe.data)
    prompts = [prompt_and_reply(shelf.text(row))[0] for row in shelf.test[-200:]]
    decoding = Decoding("stochastic-beam")
    jobs = {
        "batched": lambda: model.decode(prompts, decoding, 0),
        "alone": lambda: [model.decode([prompt], decoding, 0) for prompt in prompts],
    }
    if model.recipe.architecture == "glimpse":
        jobs["plain"] = lambda: [plain_reranking.reply(model, own, decoding) for own in prompts]
    model.decode(prompts[:2], decoding, 0)
    each = {job: seconds / len(prompts) for job, seconds in take_turns(jobs, 1, warm=False).items()}
    name, plain = model.recipe.architecture, each.get("plain")
    rates = [f"{1 / seconds:.0f}" if seconds else "" for seconds in (each["batched"], plain)]
    times = [f"{1000 * seconds:.0f} ms" if seconds else "" for seconds in (each["alone"], plain)]
    report(f"{name}: stochastic beam, replies a second", *rates)
    report(f"{name}: one reply from Python, mean", *times)


def ctranslate2_search(name, prompts, beam, tokens):
    """Its beam search at its fastest, with 8-bit weights."""
    import ctranslate2

    with tempfile.TemporaryDirectory() as folder:
        converter = ctranslate2.converters.TransformersConverter(name)
        converter.convert(folder, quantization="int8", force=True)
        generator = ctranslate2.Generator(folder, intra_threads=torch.get_num_threads())
    settings = {"beam_size": beam, "max_length": tokens, "include_prompt_in_result": False}
    return lambda: generator.generate_batch(prompts, **settings)


def time_hub(name, prompts, beam, tokens=32, rounds=4):
    ours, theirs = (
        parlour.load(f"hf:{name}"),
        AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32),
    )
    ours.tokenizer.pad_token = ours.tokenizer.pad_token or ours.tokenizer.eos_token
    turns = [[prompt] for prompt in PROMPTS[:prompts]]
    numbers = {"input_ids": [ours.numbers(own).tolist() for own in turns]}
    given = ours.tokenizer.pad(numbers, padding_side="left", return_tensors="pt")
    decoding = Decoding(beam=beam, length_power=1.0, most_tokens=tokens)
    settings = {"num_beams": beam, "max_new_tokens": tokens, "do_sample": False}
    jobs = {
        "ours": lambda: ours.decode(turns, decoding, 0),
        "theirs": lambda: theirs.generate(**given, **settings),
    }
    if find_spec("ctranslate2"):
        pieces = [ours.tokenizer.convert_ids_to_tokens(own) for own in numbers["input_ids"]]
        jobs["CTranslate2"] = ctranslate2_search(name, pieces, beam, tokens)
    seconds = take_turns(jobs, rounds)
    what = f"{name.split('/')[-1]}, {prompts} x beam {beam}, {tokens} tokens"
    report(what, *(f"{seconds[job] / rounds:.2f} s" for job in jobs))


def write_dump(path, comments):
    """With a real dump's fields. A thread lives for 20,000 comments; a tenth have markup."""
    rng, words = np.random.default_rng(0), sorted(STOCK_WORDS | set(" ".join(PROMPTS).split()))
    rest = {"author": "someone", "author_flair_css_class": None, "author_flair_text": None}
    rest |= {"controversiality": 0, "created_utc": 1451606400, "distinguished": None, "ups": 1}
    rest |= {"edited": False, "gilded": 0, "retrieved_on": 1454208001, "score": 1}
    rest |= {"stickied": False, "subreddit": "AskReddit", "subreddit_id": "t5_2qh1i"}
    tail = json.dumps(rest)[1:]
    phrases = [" ".join(rng.choice(words, rng.integers(3, 28))) for _ in range(10_000)]
    phrases[:500] = (f"**{p}** &amp; [this](https://example.org/a)" for p in phrases[:500])
    with zstd.open(path, "wt", level=1) as file:
        for start in range(0, comments, 20_000):
            picks = rng.integers(len(phrases), size=(20_000, 2)).tolist()
            for n, (one, other) in enumerate(picks, start):
                thread = start + n % 1_000 + 1
                parent = (
                    f"t3_{thread:x}" if n - start < 6_000 else f"t1_{n - 1_000 * (1 + one % 5):x}"
                )
                body = "[deleted]" if other % 20 == 0 else f"{phrases[one]} {phrases[other]}"
                ids = f'"id":"{n:x}","parent_id":"{parent}","link_id":"t3_{thread:x}"'
                file.write(f'{{{ids},"body":"{body}",{tail}\n')


def time_dump(comments, scratch):
    write_dump(dump := scratch / f"RC_{comments}.zst", comments)
    start = time.perf_counter()
    pairs = sum(1 for _ in Mixture([dump]))
    rate = comments / (time.perf_counter() - start)
    report(f"Reading {comments:,} comments into {pairs:,} pairs", f"{rate:,.0f} a second", "")
    words = ["train", "chat", "--data", dump, "--out", scratch / str(comments), "--steps", 100]
    line = ["env", f"PARLOUR_CACHE={scratch}", sys.executable, "-m", "parlour", *map(str, words)]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:  # mapped pages are the system's cache, so they are left out
        memory = process.memory_info()
        peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.1)
    assert process.returncode == 0
    cost = f"{time.perf_counter() - start:.0f} s, {peak / 2**20:,.0f} MB"
    report("Reading and tokenising them, then 100 updates", cost, "")


def main():
    args = flags(__doc__)
    heading("Measure", "Parlour", "Peer", "CTranslate2, if installed")
    for name in ("glimpse", "chat"):
        time_replies(run_of(name, args))
    for name in ("distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"):
        time_hub(name, 1, 4)
        time_hub(name, 16, 4)
    for comments in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as scratch:
            time_dump(comments, Path(scratch))


if __name__ == "__main__":
    main()
