"""What the benchmarks share: timing jobs and whole commands, and printing Markdown."""

import json
import os
import subprocess
import sys
import time

# A child's peak memory starts from that of the process that forks it, so a small one does.
MEASURE = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)
TABLE = sys.stdout


def heading(*names: str) -> None:
    print("", f"| {' | '.join(names)} |", "|---" * len(names) + "|", sep="\n", file=TABLE)


def report(measure: str, *cells: str) -> None:
    print(f"| {' | '.join([measure, *cells])} |", file=TABLE, flush=True)


def take_turns(jobs: dict, rounds: int, warm: bool = True) -> dict:
    """Each job's seconds over so many calls. Turns, there and back, even out drift and caches."""
    seconds = dict.fromkeys(jobs, 0.0)
    for number in range(-warm, rounds):
        for name, job in list(jobs.items())[:: -1 if number % 2 else 1]:
            start = time.perf_counter()
            job()
            seconds[name] += (time.perf_counter() - start) * (number >= 0)
    return seconds


def command(*words: object, **environment: str) -> tuple[dict, str]:
    """A whole command's JSON, and its time and peak memory in words."""
    line = [
        sys.executable,
        "-S",
        "-c",
        MEASURE,
        sys.executable,
        "-m",
        "parlour",
        *map(str, words),
        "--json",
    ]
    started = time.perf_counter()
    done = subprocess.run(
        line, capture_output=True, text=True, env=os.environ | environment, check=False
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(done.stderr)
    *output, kilobytes = done.stdout.splitlines()
    result = {} if "--help" in words else json.loads(output[0])
    return result, f"{seconds:.{1 + (seconds < 1)}f} s, {int(kilobytes) / 1024:,.0f} MB"
