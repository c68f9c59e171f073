"""Time a visitor's turn beside a program's, and the owner's review of a thousand dialogues."""

import time
from collections.abc import Callable
from contextlib import closing
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

import parlour
from parlour.serve.access import Access
from parlour.serve.app import new_app
from parlour.serve.backends import ServedModel
from parlour.serve.backends.concierge import ConciergeBackend
from parlour.serve.sessions import Sessions
from parlour.store.store import Store

TABLE = Path(__file__).parents[1] / "examples" / "tents.csv"
DIALOGUES = 500  # through each of the two sets of routes
TEXTS = ("a winter tent", "is it a faff to put up, number {}?", "the cheapest")


def cpu_ms(work: Callable[[], object], times: int) -> float:
    started = time.process_time()
    for _ in range(times):
        work()
    return 1000 * (time.process_time() - started) / times


def main() -> None:
    access = Access("t" * 16, 10**9, ("https://shop.example",), 10**9)
    numbers = cycle(range(200))
    with TemporaryDirectory() as scratch, closing(Store(Path(scratch, "store.sqlite"))) as store:
        model = ServedModel("tents", ConciergeBackend(parlour.load(TABLE)), store)
        owner = {"Authorization": f"Bearer {access.token}"}
        with TestClient(new_app(Sessions([model]), access), headers=owner) as client:

            def converse(routes: str) -> None:
                dialogue = client.post(f"{routes}/dialogues").json()["id"]
                for text in TEXTS:
                    turn = {"text": text.format(next(numbers))}
                    client.post(f"{routes}/dialogues/{dialogue}/turns", json=turn).json()["text"]

            for routes in ("/api", "/widget"):
                spent = cpu_ms(lambda routes=routes: converse(routes), DIALOGUES)
                print(f"{routes}: {spent:.1f} ms of CPU to begin and take {len(TEXTS)} turns")
            for path in ("/api/health", "/metrics", "/api/owner/review"):
                spent = cpu_ms(lambda path=path: client.get(path).raise_for_status(), 10)
                print(f"{path}: {spent:.1f} ms of CPU")


if __name__ == "__main__":
    main()
