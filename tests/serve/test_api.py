import csv
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

import parlour
from parlour.bookings.store import Store
from parlour.serve import sessions as lobby_module
from parlour.serve.app import new_app
from parlour.serve.backends import ConciergeBackend
from parlour.serve.sessions import ServedModel, Sessions

BOOK = "book it for 2 bottles on Friday"


@pytest.fixture(scope="module")
def host(cellar_run):
    return ConciergeBackend(parlour.load(cellar_run))


@pytest.fixture
def client_of(host, tmp_path):
    with closing(Store(tmp_path / "dialogues.sqlite")) as store:

        def make(accept=None, token="", rate=10**6, most=100):
            app = new_app(Sessions([ServedModel("wines", host, store)], accept, most), token, rate)
            (client := TestClient(app, "http://127.0.0.1")).store = store
            return client

        yield make


class Dialogue:
    def __init__(self, client, opening="I want a red wine"):
        self.client, self.path = (
            client,
            f"/api/dialogues/{client.post('/api/dialogues').json()['id']}",
        )
        self.first = self.say(opening)

    def post(self, **body):
        return self.client.post(f"{self.path}/turns", json=body)

    def say(self, text, **more):
        return self.post(text=text, **more).raise_for_status().json()

    def bookings(self):
        found = self.client.get(f"{self.path}/bookings").json()["bookings"]
        return [(b["status"], b["details"]["quantity"]) for b in found]


def test_turns_in_text_and_in_acts(client_of):
    dialogue = Dialogue(client := client_of())
    offered = dialogue.first["matches"]["rows"][0]
    assert offered["Name"] in dialogue.first["text"] and len(dialogue.path) > 45
    answer = dialogue.post(acts=[["Request", "Wine", "SKU", "?"]]).json()
    assert ["Inform", "Wine", "SKU", offered["SKU"]] in answer["acts"] and not answer["done"]
    assert dialogue.say("goodbye")["done"]
    assert len(client.get(dialogue.path).json()["turns"]) == 3
    assert "/api/dialogues/{dialogue}/turns" in client.get("/openapi.json").json()["paths"]


def test_an_owner_who_is_slow_holds_up_nobody_else(client_of):
    asked, answered = threading.Event(), threading.Event()

    def accept(booking):
        asked.set()
        return answered.wait(20)

    with client_of(accept=accept) as client, ThreadPoolExecutor(1) as pool:  # one event loop
        booking = pool.submit((first := Dialogue(client)).say, BOOK)
        assert asked.wait(20) and Dialogue(client).first["matches"]["count"]
        answered.set()
        assert "reference" in booking.result()["text"] and first.bookings() == [("booked", "2")]


def test_a_booking_happens_once(client_of):
    asked = []
    dialogue = Dialogue(client_of(accept=asked.append))
    with ThreadPoolExecutor(4) as pool:
        replies = [*pool.map(lambda _: dialogue.say(BOOK, request_id="a"), range(4))]
    assert all(reply == replies[0] for reply in replies)
    assert asked[0]["reference"] in dialogue.say(BOOK)["text"]  # retried with no id
    assert len(asked) == 1 and dialogue.bookings() == [("booked", "2")]
    assert dialogue.post(text="hello", request_id="a").status_code == 409


def test_bookings_are_changed_added_and_cancelled(client_of, parlour_, tmp_path):
    dialogue, other = Dialogue(client := client_of()), Dialogue(client)
    for text in (BOOK, "make it 3 bottles", "another one", "book it"):
        dialogue.say(text)
    assert dialogue.bookings() == [("replaced", "2"), ("booked", "3"), ("booked", "3")]
    assert "is cancelled" in dialogue.say("cancel the booking")["text"]
    reference = client.store.bookings()[1]["reference"]
    assert client.delete(f"{other.path}/bookings/{reference}").status_code == 404
    assert dialogue.bookings() == [("replaced", "2"), ("booked", "3"), ("cancelled", "3")]
    listed = parlour_("bookings", tmp_path, "--cancel", reference.lower())["bookings"]
    assert [booking["status"] for booking in listed] == ["replaced", "cancelled", "cancelled"]
    assert "no booking 'X'" in parlour_.refuses("bookings", tmp_path, "--cancel", "X")


def test_formulas_and_sql_stay_text(client_of, parlour_, host, tmp_path):
    rows = (host.agent.world.row("wines", number) for number in range(20, 200))
    name = next(row["Name"] for row in rows if row["Note"] == "=1+1")
    dialogue = Dialogue(client_of(), "'); DROP TABLE bookings; --")
    dialogue.say(f"I want the wine called {name}")
    dialogue.say(BOOK, request_id="' OR 1=1")
    parlour_("bookings", tmp_path, "--export", tmp_path / "out.csv")
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row["row: Note"], row["details: day"]) == (name, "'=1+1", "Friday")


@pytest.mark.parametrize("verdict", [False, "Fridays are full.", ZeroDivisionError])
def test_an_owner_may_refuse(client_of, verdict):
    def accept(booking):
        if booking["details"]["day"] == "Monday":
            return True
        return 1 / 0 if verdict is ZeroDivisionError else verdict

    dialogue = Dialogue(client_of(accept))
    refusal = dialogue.say(BOOK)
    assert [act[0] for act in refusal["acts"] if "Book" in act[0]] == ["NoBook"]
    assert "reference" not in refusal["text"] and not dialogue.bookings()
    assert refusal["text"].startswith("Fridays") == isinstance(verdict, str)
    assert "reference" in dialogue.say("how about on Monday?")["text"]


def test_what_cannot_be_stored_is_not_confirmed(client_of, tmp_path):
    dialogue = Dialogue(client_of())
    with closing(sqlite3.connect(tmp_path / "dialogues.sqlite")) as database:
        database.execute(
            "CREATE TRIGGER full BEFORE INSERT ON bookings BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
        assert dialogue.post(text=BOOK).status_code == 503
        database.execute("DROP TRIGGER full")
    assert len(dialogue.client.get(dialogue.path).json()["turns"]) == 1
    assert "Nothing is booked" in dialogue.say("cancel the booking")["text"]


def test_a_dialogue_that_left_memory_goes_on_the_same(client_of, monkeypatch):
    texts = [
        "not from Italy",
        "another one",
        "the cheapest",
        "show me three",
        "the third one",
        "rating?",
    ]
    steady = Dialogue(client_of())
    expected = [steady.say(text) for text in texts]
    monkeypatch.setattr(lobby_module, "IN_MEMORY", 0)
    forgotten = Dialogue(client_of())
    assert [forgotten.say(text) for text in texts] == expected


def test_limits_and_bad_requests(client_of, monkeypatch):
    dialogue = Dialogue(client := client_of(most=1))
    for body in ({}, {"text": "a" * 2001}, {"text": "a", "acts": []}, {"acts": [["Inform"]]}):
        assert dialogue.post(**body).status_code == 422
    for content in (b" " * 2**19, iter([b" " * 2**16] * 8)):
        assert client.post(f"{dialogue.path}/turns", content=content).status_code == 413
    assert client.post("/api/dialogues/guessed/turns", json={"text": "a"}).status_code == 404
    assert client.post("/api/dialogues", json={"run": "wine"}).status_code == 404
    assert client.post("/api/dialogues").status_code == 429
    monkeypatch.setattr(lobby_module, "MAX_TURNS", 1)
    assert dialogue.post(text="hello").status_code == 429
    hurried = client_of(rate=2)
    assert 429 in [hurried.get("/api/health").status_code for _ in range(30)]


def test_who_may_ask(client_of, parlour_):
    plain, locked = client_of(), client_of(token="sesame")
    for headers in ({"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}):
        assert plain.post("/api/dialogues", headers=headers).status_code == 403
    for token, status in (("", 401), ("Bearer wrong", 401), ("Bearer sesame", 200)):
        assert locked.post("/api/dialogues", headers={"Authorization": token}).status_code == status
    assert locked.get("/").status_code == locked.get("/api/health").status_code == 200
    assert "PARLOUR_TOKEN" in parlour_.refuses("serve", "rule", "--host", "0.0.0.0")


def test_a_store_must_be_ours(tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    with pytest.raises(parlour.InputError, match="another program's"):
        Store(tmp_path / "theirs.db")


def test_a_killed_server_loses_nothing(serve, parlour_, cellar, host, tmp_path):
    words = ["rule", "--world", cellar.folder, "--store", tmp_path / "kept.sqlite"]
    dialogue = Dialogue(serve(*words))
    booked = dialogue.say(BOOK, request_id="once")
    assert "in use by another server" in parlour_.refuses("serve", *words, "--port", 0)
    dialogue.client.process.kill()
    dialogue.client.process.wait()

    dialogue.client = serve(*words)
    assert dialogue.say(BOOK, request_id="once") == booked and dialogue.bookings() == [
        ("booked", "2")
    ]
    assert dialogue.first["matches"]["rows"][0]["SKU"] in dialogue.say("what is the sku?")["text"]
    for flags, least in (([], 1), (["--text"], 0.85)):
        scores = parlour_(
            "eval", dialogue.client.base_url, "--world", cellar.folder, "-n", 60, *flags
        )
        assert scores["success"] >= least
