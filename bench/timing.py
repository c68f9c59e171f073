"""What the benchmarks share: their flags, timing jobs and whole commands, and printing Markdown."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

# A child's peak memory starts from that of the process that forks it, so a small one does.
MEASURE = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)
TABLE = sys.stdout


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{1 + (self.seconds < 1)}f} s, {self.megabytes:,.0f} MB"

    def over(self, smaller: "Cost") -> str:
        return f"{self.seconds / smaller.seconds:.1f}; {self.megabytes / smaller.megabytes:.1f}"


def flags(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora, as for the tests")
    parser.add_argument("--runs", type=Path, default=Path("runs/bench"), help="where runs are kept")
    parser.add_argument("--convlab", type=Path, help="a ConvLab-2 checkout")
    return parser.parse_args()


def heading(*names: str) -> None:
    print("", f"| {' | '.join(names)} |", "|---" * len(names) + "|", sep="\n", file=TABLE)


def report(measure: str, *cells: object) -> None:
    print(f"| {' | '.join(map(str, [measure, *cells]))} |", file=TABLE, flush=True)


def scored(scores: dict, places: int = 3) -> str:
    key = scores.get("measure") or ("success" if "success" in scores else "accuracy")
    value, low, high = (f"{x:.{places}f}" for x in (scores[key], *scores[f"{key}_ci95"]))
    return f"{key.replace('_', ' ')} {value} ({low} to {high}), n = {scores['n']:,}"


def take_turns(jobs: dict, rounds: int, warm: bool = True) -> dict:
    """Each job's seconds over so many calls. Turns, there and back, even out drift and caches."""
    seconds = dict.fromkeys(jobs, 0.0)
    for number in range(-warm, rounds):
        for name, job in list(jobs.items())[:: -1 if number % 2 else 1]:
            start = time.perf_counter()
            job()
            seconds[name] += (time.perf_counter() - start) * (number >= 0)
    return seconds


def python(*words: object, **environment: str) -> tuple[str, Cost]:
    """What a new interpreter prints, and its time and peak memory."""
    line = [sys.executable, "-S", "-c", MEASURE, sys.executable, *map(str, words)]
    started = time.perf_counter()
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | environment)
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    *output, kilobytes = done.stdout.splitlines()
    return "\n".join(output), Cost(seconds, int(kilobytes) / 1024)


def command(*words: object, **environment: str) -> tuple[dict, Cost]:
    output, cost = python("-m", "parlour", *words, "--json", **environment)
    return {} if "--help" in words else json.loads(output), cost


@contextmanager
def serving(*words: object):
    """Yields the server's port, and what it cost until it answered."""
    started = time.perf_counter()
    line = [sys.executable, "-m", "parlour", "serve", *words, "--port", "0"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        try:
            announced = (re.search(r" at http://\S+:(\d+)", said) for said in process.stderr)
            port = next(filter(None, announced))[1]
            megabytes = psutil.Process(process.pid).memory_info().rss / 2**20
            yield int(port), Cost(time.perf_counter() - started, megabytes)
        finally:
            process.terminate()
