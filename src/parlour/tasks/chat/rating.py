"""A blind sheet on which people choose between two systems' replies, and its tally."""

import csv
import json
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parlour.archives.archive import one_file
from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError, malformed
from parlour.files import (
    read_text,
    replacing,
    require_absent,
    spreadsheet_text,
    well_formed,
    write_text,
)
from parlour.runs.intervals import wilson
from parlour.tables.reader import read_columns

VERDICT = "better (a, b or same)"
SAME = ("same", "tie", "equal", "both", "neither", "=")


def key_of(sheet: Path) -> Path:
    """The file beside a sheet that says which system is which."""
    return sheet.with_suffix(".key.json")


def write_sheet(first: Path, second: Path, sheet: Path, limit: int) -> int:
    """From two files that `eval --save` wrote. Returns the number of rows."""
    require_absent(sheet)
    require_absent(key_of(sheet))
    ones = _saved(one_file(first))
    others = _saved(one_file(second))
    prompts = [prompt for prompt in ones if prompt in others][:limit]
    if not prompts:
        raise InputError(f"{first} and {second} have no prompt in common")
    chance = random.SystemRandom()  # so that no rater can work out the key
    swapped = chance.sample([number % 2 == 1 for number in range(len(prompts))], len(prompts))
    ids = [f"r{number}" for number in chance.sample(range(10**8), len(prompts))]
    sheet.parent.mkdir(parents=True, exist_ok=True)
    key = {"systems": [str(first), str(second)], "swapped": dict(zip(ids, swapped, strict=True))}
    write_text(key_of(sheet), json.dumps(key))
    with replacing(sheet) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "prompt", "a", "b", VERDICT])
        for row, prompt, swap in zip(ids, prompts, swapped, strict=True):
            replies = [ones[prompt], others[prompt]]
            if swap:
                replies.reverse()
            rows.writerow([row, *map(spreadsheet_text, [prompt, *replies]), ""])
    return len(prompts)


def _saved(entry: ArchiveEntry) -> dict[str, str]:
    def pair(record: dict[str, Any]) -> tuple[str, str]:
        turns = [record["input"]] if isinstance(record["input"], str) else record["input"]
        return well_formed("\n".join(turns)), well_formed(str(record["output"]))

    return dict(entry.records("not what `eval --save` writes", pair))


def tally(sheets: Sequence[Path], key_file: Path) -> dict[str, Any]:
    """Each row is one vote, by the majority of the sheets that rate it."""
    with malformed(f"{key_file}: not a sheet's key"):
        key = json.loads(read_text(key_file))
        first, second = map(str, key["systems"])
        swapped = dict(key["swapped"])
        if not all(isinstance(swap, bool) for swap in swapped.values()):
            raise ValueError("each row is swapped, true, or not, false")
    leads = Counter[str]()
    for sheet in sheets:
        rated: set[str] = set()
        for line, cells in read_columns(one_file(sheet), ["id"], [VERDICT, "better"]):
            row, verdict = (cell.strip().lower() for cell in cells)
            if row not in swapped or row in rated:
                raise InputError(f"{sheet}, line {line}: {row!r} is repeated, or not in {key_file}")
            if verdict not in ("", "a", "b", *SAME):
                raise InputError(f"{sheet}, line {line}: write a, b or same, not {verdict!r}")
            rated.add(row)
            if verdict in SAME:
                leads[row] += 0
            elif verdict:
                prefers_first = (verdict == "b") == swapped[row]
                leads[row] += 1 if prefers_first else -1
    wins = [sum(lead > 0 for lead in leads.values()), sum(lead < 0 for lead in leads.values())]
    result = {"systems": [first, second], "n": len(leads), "wins": wins}
    result |= {"same": len(leads) - sum(wins), "unrated": len(swapped) - len(leads)}
    if sum(wins):
        result |= {"first_preferred": wins[0] / sum(wins)}
        result |= {"first_preferred_ci95": wilson(wins[0], sum(wins))}
    return result
