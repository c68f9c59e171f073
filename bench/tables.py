"""Time the way from a table to a served agent, on generated shops of several sizes."""

import asyncio
import csv
import json
import re
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np
from timing import command, flags, heading, python, report, scored, serving

import parlour

CLIENT_SECONDS = 8
FIRST_ANSWER = "import parlour, sys; parlour.load(sys.argv[1]).start().say('a green lamp')"
TEXT_DIALOGUES = 1_500  # played through the whole pipeline; their turns are then the clients'


def write_shop(path: Path, rows: int) -> None:
    """Twelve columns, of which name, code and address differ in every row."""
    rng = Random(rows)

    def word() -> str:
        return "".join(rng.choice("bcdfghlmnprstv") + rng.choice("aeiou") for _ in range(3)).title()

    brands, towns, words = ([word() for _ in range(n)] for n in (300, 60, 3_000))
    kinds = ["lamp", "desk", "sofa", "rug", "shelf", "mirror", "stool", "wardrobe"]
    finishes = ["oak", "walnut", "steel", "linen", "marble", "glass", "velvet"]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        header = (
            "Name,Code,Category,Brand,Town,Colour,Materials,Price,Weight,Added,In stock,Address"
        )
        writer.writerow(header.split(","))
        for number in range(rows):
            writer.writerow(
                [
                    " ".join(rng.sample(words, 2)),
                    f"{number:08}",
                    *map(
                        rng.choice, (kinds, brands, towns, ["black", "white", "green", "blue", ""])
                    ),
                    "|".join(rng.sample(finishes, rng.randint(1, 3))),
                    f"£{rng.lognormvariate(4.5, 1):,.2f}",
                    f"{rng.uniform(0.5, 80):.1f} kg",
                    f"{rng.randint(1, 28):02}/{rng.randint(1, 12):02}/{rng.randint(2015, 2026)}",
                    rng.choice(["Y", "N"]),
                    f"{rng.randint(1, 999)} {rng.choice(words)} Road",
                ]
            )


async def client(port: int, dialogues: list[list[str]], until: float, waits: list[float]) -> None:
    """Bare HTTP, since a client library would take more of the two cores than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(path: str, content: dict) -> dict:
        body = json.dumps(content).encode()
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        answer = await reader.readuntil(b"\r\n\r\n")
        assert answer.startswith(b"HTTP/1.1 200"), answer
        return json.loads(await reader.readexactly(int(re.search(rb"length: (\d+)", answer)[1])))

    while dialogues and time.perf_counter() < until:
        texts, dialogue = dialogues.pop(), (await post("/api/dialogues", {}))["id"]
        for text in texts:
            started = time.perf_counter()
            await post(f"/api/dialogues/{dialogue}/turns", {"text": text})
            waits.append(time.perf_counter() - started)
    writer.close()


def load(port: int, dialogues: list[list[str]], clients: int) -> str:
    async def all_at_once() -> None:
        until = started + CLIENT_SECONDS
        await asyncio.gather(*(client(port, dialogues, until, waits) for _ in range(clients)))

    started, waits = time.perf_counter(), []
    asyncio.run(all_at_once())
    median, slow = 1000 * np.quantile(waits, [0.5, 0.99])
    rate = len(waits) / (time.perf_counter() - started)
    return f"{rate:,.0f} a second; median {median:.1f} ms, 99% in {slow:.0f} ms"


def measure(rows: int, folder: Path) -> dict[str, object]:
    table, world, run, saved = (
        folder / name for name in ("products.csv", "world", "run", "d.jsonl")
    )
    write_shop(table, rows)
    cells = {"`world new`": command("world", "new", table, "--out", world, "--book", "quantity")[1]}
    cells["From the table to a first answer, in Python"] = python("-c", FIRST_ANSWER, table)[1]
    cold = python("-c", FIRST_ANSWER, table, NUMBA_CACHE_DIR=str(folder / "kernels"))
    cells["The same after installing, compiling included"] = cold[1]
    trained, cells["`train dqfd`"] = command("train", "dqfd", "--world", world, "--out", run)
    with serving(run) as (port, cells["`serve`, until it answers"]):
        cells["Success in acts"] = scored(trained["eval"])
        in_words, _ = command("eval", run, "--text", "-n", TEXT_DIALOGUES, "--save", saved)
        cells["Success through text"] = scored(in_words)
        played = map(json.loads, saved.read_text().splitlines())
        dialogues = [[turn["user_text"] for turn in dialogue["turns"]] for dialogue in played]
        cells["HTTP turns, 1 client"] = load(port, dialogues[:300], 1)
        cells["HTTP turns, 50 clients"] = load(port, dialogues[300:], 50)
    (folder / "desk.py").write_text("def accept(booking): return True")
    with serving(run, "--accept", f"{folder / 'desk.py'}:accept") as (
        port,
        cells["The next start"],
    ):
        cells["50 clients, with `--accept`"] = load(port, dialogues[300:], 50)
    agent = parlour.load(run)
    agent.start().say("hello")
    started = time.perf_counter()
    turns = sum(len([*map(agent.start().say, texts)]) for texts in dialogues[:200])
    return cells | {"`dialogue.say`": f"{1000 * (time.perf_counter() - started) / turns:.1f} ms"}


if __name__ == "__main__":
    flags(__doc__)
    sizes, columns = [5_000, 50_000, 1_000_000], []
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(measure(size, Path(scratch)))
    heading("Rows", *(f"{size:,}" for size in sizes))
    for name in columns[0]:
        report(name, *(column[name] for column in columns))
