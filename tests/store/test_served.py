"""What a served dialogue makes of other servers, new rows, a deletion and a lost database."""

import gc
import logging
import queue
import weakref
from contextlib import ExitStack, closing

import pytest
from fastapi.testclient import TestClient
from helpers import acts, write_csv

import parlour
from parlour.serve.access import Access
from parlour.serve.app import new_app
from parlour.serve.backends import ServedModel
from parlour.serve.backends.concierge import ConciergeBackend
from parlour.serve.reloading import reloading
from parlour.serve.sessions import Sessions
from parlour.store.store import Store

from .orders import event_types, statuses

TEAS = [
    {"Name": "Jade Steps", "Colour": "green", "Origin": "Hangzhou", "Left": "1"},
    {"Name": "Copper Kettle", "Colour": "black", "Origin": "Assam", "Left": "4"},
]
GREEN = "Inform/Tea/Colour/green"
ORDER = "Request/Tea/Ref/?; Inform/Tea/Quantity/1"


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "teas.csv", TEAS)


@pytest.fixture
def server_of(table, place):
    """Makes a server with its own connections to the store. Its client has its `model`."""
    agent = parlour.load(table, book=["quantity"], search=["colour"], stock=["left"])
    with ExitStack() as held:

        def make(accept=None):
            model = ServedModel("teas", ConciergeBackend(agent), Store(place))
            held.enter_context(closing(model.store))
            app = new_app(Sessions([model], accept), Access())
            client = held.enter_context(TestClient(app, "http://127.0.0.1"))
            client.model = model
            return client

        yield make


def offered(server, colour=GREEN):
    """The path of a new dialogue, in which a tea is on offer."""
    dialogue = f"/api/dialogues/{server.post('/api/dialogues').json()['id']}"
    say(server, dialogue, colour)
    return dialogue


def say(server, dialogue, turn, **more):
    body = {"acts": acts(turn), **more}
    return server.post(f"{dialogue}/turns", json=body).raise_for_status().json()


def test_the_last_one_may_go_while_the_owner_decides(server_of, store):
    quick = server_of()

    def accept(booking):
        say(quick, offered(quick), ORDER)

    slow = server_of(accept)
    reply = say(slow, offered(slow), ORDER)
    assert "Book" not in [intent for intent, *_ in reply["acts"]]
    assert statuses(store) == [("Jade Steps", "booked")] and event_types(store) == ["booked"]


def test_a_request_sent_to_two_servers_at_once_is_taken_once(server_of, store):
    quick = server_of()
    dialogue = offered(quick, "Inform/Tea/Colour/black")
    replies = []

    def send(server):
        replies.append(say(server, dialogue, ORDER, request_id="r"))

    send(server_of(accept=lambda booking: send(quick)))
    assert replies[0] == replies[1] and statuses(store) == [("Copper Kettle", "booked")]


@pytest.mark.parametrize("place", ["sqlite"], indirect=True)
def test_a_dialogue_goes_on_through_new_rows_and_bad_ones(server_of, table, monkeypatch):
    server = server_of()
    dialogue = offered(server)
    old_backend = weakref.ref(server.model.backend)
    news = queue.Queue()

    def note(record):
        news.put(record.getMessage())

    def edit(rows):
        write_csv(table.with_name("draft"), rows).replace(table)
        return news.get(timeout=60)

    monkeypatch.setattr(logging.getLogger("parlour"), "filters", [note])
    with reloading(server.model, 0.01, news.put):
        assert "keeps its old rows" in edit([{"Shoe": "boot"}])
        assert "Hangzhou" in say(server, dialogue, "Request/Tea/Origin/?")["text"]
        assert "has reloaded" in edit([TEAS[1], TEAS[0] | {"Origin": "Uji"}])
    gc.collect()
    assert old_backend() is None  # or each reload would leave its rows in memory
    assert "Uji" in say(server, dialogue, "Request/Tea/Origin/?")["text"]


def test_a_deleted_dialogue_is_gone_from_a_running_server(server_of, place, parlour_):
    server = server_of()
    dialogue = offered(server)
    say(server, dialogue, ORDER, request_id="r")
    parlour_("forget", place, "--older-than", 0)
    again = server.post(f"{dialogue}/turns", json={"acts": acts(GREEN), "request_id": "r"})
    for response in (again, server.get(dialogue), server.get(f"{dialogue}/bookings")):
        assert response.status_code == 404


@pytest.mark.parametrize("place", ["postgres"], indirect=True)
def test_a_server_outlasts_its_database(server_of, postgres, caplog):
    server = server_of()
    dialogue = offered(server)
    postgres.crash()
    try:
        refusal = server.post(f"{dialogue}/turns", json={"acts": acts(ORDER)})
    finally:
        postgres.start()
    assert refusal.status_code == 503 and str(postgres.port) in caplog.text
    assert postgres.password not in caplog.text + refusal.text
    assert "Jade Steps" in say(server, dialogue, ORDER)["text"]
