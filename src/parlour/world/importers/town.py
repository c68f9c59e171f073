"""Wrenmouth, the built-in town. Everything in it is generated."""

import random
from importlib.resources import files
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import finalize

from parlour.world.tables import write_table
from parlour.world.world import SPEC_FILE, World

Row = dict[str, object]

QUARTERS = ["harbour", "old town", "hillside", "market district", "marshes"]
STREETS = ["Rope Walk", "Tanner's Row", "Gull Lane", "Chapel Street", "Salt Road", "Windlass Way"]
ADJECTIVES = ["Copper", "Drowsy", "Gilded", "Crooked", "Merry", "Salty", "Quiet", "Painted"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
CROSSINGS = {"Skerry Point": 45, "Little Auk": 80, "Port Ellery": 130, "Farholm": 200}  # minutes


def write_town(folder: Path) -> None:
    """Write the town's files, which are the same every time, into a folder."""
    rng = random.Random(7)
    tables = {
        "bistro": _bistros(rng),
        "inn": _inns(rng),
        "sight": _sights(rng),
        "ferry": _ferries(),
    }
    for name, rows in tables.items():
        write_table(folder / f"{name}.csv", list(rows[0]), rows)
    (folder / SPEC_FILE).write_bytes((files(__package__) / "town.toml").read_bytes())


def open_world(folder: Path | None, most_rows: int | None = None) -> World:
    """The world in this folder or, given none, the town."""
    if folder is not None:
        return World(folder, most_rows)
    scratch = TemporaryDirectory(prefix="parlour-town-")
    write_town(Path(scratch.name))
    world = World.open(scratch.name)
    finalize(world, scratch.cleanup)
    return world


def _place(rng: random.Random, name: str) -> Row:
    address = f"{rng.randint(1, 60)} {rng.choice(STREETS)}"
    return {"name": name, "quarter": rng.choice(QUARTERS), "address": address}


def _phone(rng: random.Random) -> str:
    return f"01632 960{rng.randrange(1000):03}"  # a range that is set aside for fiction


def _bistros(rng: random.Random) -> list[Row]:
    cuisines = ["seafood", "Italian", "Thai", "vegan", "Lebanese", "Polish", "Peruvian", "French"]
    nouns = ["Ladle", "Oyster", "Kettle", "Fig", "Skillet", "Radish", "Crumb", "Thistle"]
    return [
        _place(rng, f"The {adjective} {noun}")
        | {"cuisine": rng.choice(cuisines), "price": rng.choice(["low", "middle", "high"])}
        | {"phone": _phone(rng) if rng.random() < 0.95 else ""}
        for noun, adjective in product(nouns, ADJECTIVES)
    ]


def _inns(rng: random.Random) -> list[Row]:
    rows = []
    for noun, adjective in product(["Anchor", "Heron", "Lantern", "Mermaid", "Fox"], ADJECTIVES):
        stars = rng.randint(1, 5)
        rows.append(
            _place(rng, f"The {adjective} {noun}")
            | {"stars": stars, "rate": 25 + 20 * stars + 5 * rng.randrange(6), "phone": _phone(rng)}
            | {"view": rng.choice(["sea", "garden", "street"])}
        )
    return rows


def _sights(rng: random.Random) -> list[Row]:
    names = ["Admiral's", "Whalers'", "Northgate", "Tidewater", "Weavers'", "Beacon"]
    return [
        _place(rng, f"{name} {kind.title()}")
        | {"kind": kind, "ticket": rng.choice(["free", "3 crowns", "5 crowns", "8 crowns"])}
        for kind, name in product(["museum", "garden", "gallery", "tower", "theatre"], names)
    ]


def _ferries() -> list[Row]:
    def clock(minutes: int) -> str:
        return f"{minutes // 60 % 24:02}:{minutes % 60:02}"

    return [
        {"sailing": f"W{route}{hour:02}", "port": port, "day": day}
        | {"departs": clock(60 * hour + 10 * route), "fare": f"{minutes // 10 + 2} crowns"}
        | {"arrives": clock(60 * hour + 10 * route + minutes)}
        for route, (port, minutes) in enumerate(CROSSINGS.items(), 1)
        for day in DAYS
        for hour in range(7, 24, 2)
    ]
