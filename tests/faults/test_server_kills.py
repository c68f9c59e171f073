"""Servers that race for the stock, are killed or lose their database lose and double nothing."""

import os
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import cycle
from random import Random

import httpx
import pytest
from fastapi import FastAPI, Request
from helpers import write_csv
from starlette.requests import ClientDisconnect

from parlour.store.store import Store

from .forks import started

KILLS = int(os.environ.get("PARLOUR_SERVER_KILLS", 1))
PATIENCE = 300  # seconds

NLU = """
from parlour.dialogue.acts import Act, Intent

MEANINGS = {
    "green": [Act(Intent.INFORM, "teas", "Colour", "green")],
    "black": [Act(Intent.INFORM, "teas", "Colour", "black")],
    "one": [Act(Intent.BOOK, "teas"), Act(Intent.INFORM, "teas", "quantity", "1")],
    "make it two": [Act(Intent.CHANGE, "teas"), Act(Intent.INFORM, "teas", "quantity", "2")],
    "cancel": [Act(Intent.CANCEL, "teas")],
    "yes": [Act(Intent.AFFIRM)],
}

def nlu(world):
    return lambda text, state: MEANINGS[text]
"""
TEAS = [
    {"Name": "Jade Steps", "Colour": "green", "Left": "10"},
    {"Name": "Copper Kettle", "Colour": "black", "Left": "90000"},
    {"Name": "Night Ferry", "Colour": "black", "Left": "90000"},
]
# Each turn, and the event that it must cause.
ORDER = [("black", None), ("one", None), ("yes", "booked")]
CHANGE = [("make it two", None), ("yes", "changed")]
CANCELLATION = [("cancel", None), ("yes", "cancelled")]


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class Server:
    """`parlour serve`, which can be killed and started again on another port."""

    def __init__(self, words, folder):
        self._words = words
        self._folder = folder
        self.logs = []
        self.address = None
        self.start()

    def start(self):
        self.logs.append(self._folder / f"{id(self)}-{len(self.logs)}.log")
        self.logs[-1].touch()
        self.process = started(["serve", *self._words, "--port", 0], self.logs[-1])

    def wait(self):
        def announcement():
            assert self.process.is_alive(), self.logs[-1].read_text()
            return re.search(r"Serving .* at (http://\S+)\n", self.logs[-1].read_text())

        self.address = wait_for(announcement)[1]

    def kill(self):
        self.address = None  # another program may get the port
        self.process.kill()
        self.process.join()


@pytest.fixture
def servers_of(tmp_path):
    """Starts so many servers of the teas."""
    (tmp_path / "phrases.py").write_text(NLU)
    words = [write_csv(tmp_path / "teas.csv", TEAS), "--nlu", f"{tmp_path / 'phrases.py'}:nlu"]
    words += ["--book", "quantity", "--search", "colour", "--stock", "left"]
    with ExitStack() as running:

        def start(count, *flags):
            servers = [Server([*words, *flags], tmp_path) for _ in range(count)]
            for server in servers:
                running.callback(server.kill)
            for server in servers:
                server.wait()
            return servers

        yield start


@pytest.fixture
def client():
    with httpx.Client(timeout=PATIENCE, trust_env=False) as client:
        yield client


class Customer:
    """Goes to the next server with each request, and sends it again until it is answered."""

    def __init__(self, client, servers):
        self._client = client
        self._servers = cycle(servers)
        self._turns = 0
        self.id = self._post("", {})["id"]

    def say(self, text):
        body = {"text": text, "request_id": str(self._turns), "after": self._turns}
        self._turns += 1
        return self._post(f"/{self.id}/turns", body)

    def _post(self, path, body):
        def answer():
            address = next(self._servers).address
            with suppress(httpx.TransportError):
                if address:
                    response = self._client.post(f"{address}/api/dialogues{path}", json=body)
                    return response.status_code != 503 and response.raise_for_status().json()
            return None

        return wait_for(answer)


def intents_in(reply):
    return [intent for intent, *_ in reply["acts"]]


def reference_in(reply):
    """That of the booking which the reply confirms or cancels, if any."""
    acts = reply["acts"]
    named = [value for intent, _, slot, value in acts if slot == "Ref" or intent == "Cancel"]
    return named[0] if named else None


def test_fifty_customers_confirm_the_last_ten_through_two_servers(servers_of, postgres, client):
    url = postgres.new_store()
    servers = servers_of(2, "--store", url)
    all_ready = threading.Barrier(50, timeout=PATIENCE)

    def buy(number):
        customer = Customer(client, servers if number % 2 else servers[::-1])
        customer.say("green")
        read_back = customer.say("one")
        all_ready.wait()
        assert "ReadBack" in intents_in(read_back)
        return customer.say("yes")

    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(buy, range(50)))
    confirmed = sorted(filter(None, map(reference_in, replies)))
    assert len(confirmed) == 10
    assert sum("Left" in intents_in(reply) for reply in replies) == 40
    with closing(Store(url)) as store:
        assert sorted(booking["reference"] for booking in store.bookings.all()) == confirmed
        assert sum(store.stock.taken("teas").values()) == store.outbox.count() == 10


@pytest.fixture
def webhook(host, monkeypatch):
    """Its address, and the events that it has received."""
    monkeypatch.setenv("PARLOUR_WEBHOOK_SECRET", "s" * 32)
    receiver = FastAPI()
    received = []

    @receiver.post("/")
    async def receive(request: Request):
        with suppress(ClientDisconnect):
            received.append(await request.json())

    return host(receiver), received


@pytest.mark.parametrize("kind", ["postgres", "sqlite"])
def test_kills_under_load_lose_and_double_nothing(
    servers_of, postgres, webhook, client, tmp_path, kind
):
    is_shared = kind == "postgres"
    place = postgres.new_store() if is_shared else tmp_path / "store.sqlite"
    address, received = webhook
    servers = servers_of(2 if is_shared else 1, "--store", place, "--webhook", address)
    confirmed = []
    closing_time = threading.Event()

    def shop(seed):
        chance = Random(seed)
        while not closing_time.is_set():
            customer = Customer(client, servers)
            for text, event in ORDER + chance.choice([[], CHANGE, CHANGE + CANCELLATION]):
                reply = customer.say(text)
                if event:
                    confirmed.append((event, reference_in(reply)))

    def let_them_shop():
        enough = len(confirmed) + chance.randint(3, 12)
        wait_for(lambda: len(confirmed) >= enough or any(own.done() for own in shoppers))

    chance = Random(0)
    with ThreadPoolExecutor(8) as pool:
        shoppers = [pool.submit(shop, seed) for seed in range(8)]
        try:
            for number in range(KILLS):
                let_them_shop()
                if is_shared and number == KILLS // 2:
                    postgres.crash()
                    postgres.start()
                    let_them_shop()
                victim = chance.choice(servers)
                victim.kill()
                victim.start()
                victim.wait()
        finally:
            closing_time.set()
    for shopper in shoppers:
        shopper.result()

    with closing(Store(place)) as store:
        wait_for(lambda: not store.outbox.count())
        bookings = store.bookings.all()
        taken = store.stock.taken("teas")
    made = [reference for event, reference in confirmed if event != "cancelled"]
    assert Counter(booking["reference"] for booking in bookings) == Counter(made)
    by_id = {event["id"]: (event["type"], event["booking"]["reference"]) for event in received}
    assert Counter(by_id.values()) == Counter(confirmed)
    assert len(received) - len(by_id) <= KILLS + len(servers)  # only one under way comes twice
    live = [booking for booking in bookings if booking["status"] == "booked"]
    assert sum(taken.values()) == sum(int(booking["details"]["quantity"]) for booking in live)
    print(f"{kind}: {len(confirmed):,} events, of which {len(received) - len(by_id)} came twice")

    for server in servers:
        server.process.terminate()
        server.process.join()
        said = "".join(log.read_text() for log in server.logs)
        assert server.process.exitcode == 0
        assert postgres.password not in said and "Traceback" not in said
