"""Time text turns over HTTP: on each store, with ten times the dialogues, and on two servers."""

import asyncio
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

import numpy as np
import psutil
from sqlalchemy import select
from tables import client, write_shop
from timing import command, flags, heading, report, serving

from parlour.store.schema import dialogues, turns
from parlour.store.store import Store

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from postgres import running_postgres

ROWS = 5_000
USUAL_DIALOGUES = 3_000
SECONDS = 4
CLIENTS = 50


def conversations(count: int) -> list[list[str]]:
    """Each searches, asks about the row, and orders it."""
    rng = Random(0)
    kinds = ["lamp", "desk", "sofa", "rug", "shelf", "mirror", "stool", "wardrobe"]
    colours = ["black", "white", "green", "blue"]
    return [
        [
            f"I am looking for a {rng.choice(colours)} {rng.choice(kinds)}",
            f"It should cost less than {rng.randint(80, 400)} pounds",
            "How much does it weigh?",
            f"I'll take {rng.randint(2, 9)} of them",
            "Yes please",
            "Thanks, goodbye",
        ]
        for _ in range(count)
    ]


def grow(place: str, count: int) -> None:
    """Copy a finished dialogue and its turns until the store has so many."""
    rng = Random(count)
    with closing(Store(place)) as store:
        database = store.database
        model = database.read(dialogues.select().order_by(dialogues.c.turn_count.desc()).limit(1))[
            0
        ]
        its_turns = database.read(turns.select().where(turns.c.dialogue == model.id))
        keys = [
            rng.randbytes(16).hex()
            for _ in range(count - len(database.read(select(dialogues.c.id))))
        ]
        with database.transaction() as connection:
            connection.execute(dialogues.insert(), [model._asdict() | {"id": key} for key in keys])
            for turn in its_turns:
                copies = [turn._asdict() | {"dialogue": key} for key in keys]
                connection.execute(turns.insert(), copies)


def cpu_seconds() -> float:
    """That of the servers, which are this process's children."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def load(ports: list[int], clients: int, seconds: float = SECONDS) -> tuple[str, ...]:
    """Turns a second, the median wait, the servers' CPU time for a turn, and the busy cores."""
    waits: list[float] = []
    texts = conversations(2_000)

    async def all_at_once() -> None:
        until = time.perf_counter() + seconds
        spread = [ports[number % len(ports)] for number in range(clients)]
        await asyncio.gather(*(client(port, texts, until, waits) for port in spread))

    spent = cpu_seconds()
    psutil.cpu_percent()
    started = time.perf_counter()
    asyncio.run(all_at_once())
    return (
        f"{len(waits) / (time.perf_counter() - started):,.0f}",
        f"{1000 * np.median(waits):.1f} ms",
        f"{1000 * (cpu_seconds() - spent) / len(waits):.1f} ms",
        f"{psutil.cpu_percent() / 100 * psutil.cpu_count():.1f}",
    )


def measure(world: Path, kind: str, place: str, servers: int) -> None:
    with ExitStack() as running:
        ports = [running.enter_context(serving(world, "--store", place))[0] for _ in range(servers)]
        load(ports, 4, seconds=1)  # to warm up
        for count in (USUAL_DIALOGUES, 10 * USUAL_DIALOGUES):
            grow(place, count)
            report(f"{kind}, {count:,} dialogues, 1 client", *load(ports[:1], 1))
        report(f"{kind}, {CLIENTS} clients", *load(ports[:1], CLIENTS))
        if servers > 1:
            report(f"{kind}, {CLIENTS} clients, {servers} servers", *load(ports, CLIENTS))


if __name__ == "__main__":
    flags(__doc__)
    heading("Store and load", "Turns a second", "Median", "Server CPU a turn", "Busy cores")
    with tempfile.TemporaryDirectory() as scratch, running_postgres() as postgres:
        folder = Path(scratch)
        write_shop(folder / "products.csv", ROWS)
        world = folder / "world"
        command("world", "new", folder / "products.csv", "--out", world, "--book", "quantity")
        measure(world, "SQLite", str(folder / "store.sqlite"), servers=1)
        measure(world, "PostgreSQL", postgres.url, servers=2)
