import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import pytest
from helpers import acts

from parlour.errors import InputError
from parlour.serve import dialogue, sessions
from parlour.serve.backends import concierge

BOOK = "two on Friday"


class Customer:
    def __init__(self, client):
        self.client = client
        self.path = f"/api/dialogues/{client.post('/api/dialogues').json()['id']}"

    def post(self, **body):
        return self.client.post(f"{self.path}/turns", json=body)

    def say(self, *texts, **more):
        return [self.post(text=text, **more).raise_for_status().json() for text in texts][-1]

    def act(self, turn):
        return self.post(acts=acts(turn)).raise_for_status().json()

    def history(self):
        return self.client.get(self.path).json()

    def bookings(self, key=None):
        found = self.client.get(f"{self.path}/bookings").json()["bookings"]
        return [b[key] if key else (b["status"], b["details"]["quantity"]) for b in found]


def about_to_book(client):
    customer = Customer(client)
    customer.say("a red wine", BOOK)
    return customer


def test_turns_in_text_and_in_acts(client_of):
    customer = Customer(client_of())
    first = customer.say("a red wine")
    offered = first["matches"]["rows"][0]
    assert offered["Name"] in first["text"] and len(customer.path) > 45
    answer = customer.act("Request/Wine/SKU/?")
    assert ["Inform", "Wine", "SKU", offered["SKU"]] in answer["acts"] and not answer["done"]
    assert customer.say("goodbye")["done"]
    assert len(customer.history()["turns"]) == 3
    assert "/api/dialogues/{dialogue}/turns" in customer.client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize("slow", ["owner", "nlu"])
def test_one_who_waits_holds_up_nobody_else(client_of, agent, slow):
    asked, answered = threading.Event(), threading.Event()
    understand = agent.nlu

    def wait(_):
        asked.set()
        return answered.wait(20)

    def slow_nlu(text, state):
        assert text != "yes" or wait(text)
        return understand(text, state)

    slow_nlu.is_slow = True
    if slow == "nlu":
        agent.nlu = slow_nlu
    client = client_of(accept=wait if slow == "owner" else None)
    first = about_to_book(client)
    with ThreadPoolExecutor(1) as pool:
        booking = pool.submit(first.say, "yes")
        assert asked.wait(20) and Customer(client).say("a red wine")["matches"]["count"]
        assert not booking.done()
        answered.set()
        assert booking.result()["text"].count(*first.bookings("reference")) == 1


def test_a_booking_happens_once(client_of):
    asked = []
    customer = about_to_book(client_of(accept=asked.append))
    assert not asked and not customer.bookings()
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: customer.say("yes", request_id="' OR 1=1"), range(4)))
    assert all(reply == replies[0] for reply in replies)
    customer.say("yes")  # retried with no id
    assert [booking["reference"] for booking in asked] == customer.bookings("reference")
    assert asked[0].keys() >= {"domain", "name", "row", "details", "replaces"}
    assert customer.bookings() == [("booked", "2")]
    assert customer.post(text="hello", request_id="' OR 1=1").status_code == 409


def test_a_yes_to_what_the_client_has_not_seen_is_refused(client_of):
    customer = about_to_book(client_of())
    assert customer.post(text="yes", after=1).status_code == 409 and not customer.bookings()
    assert customer.post(text="yes", after=2).is_success and customer.bookings()


def test_bookings_are_changed_added_and_cancelled(client_of):
    customer = about_to_book(client_of())
    customer.say("yes", "make it three", "yes", "another one", "one more", "yes")
    assert customer.bookings() == [("replaced", "2"), ("booked", "3"), ("booked", "1")]
    customer.say("cancel them all", "yes")
    assert customer.bookings("status") == ["replaced", "cancelled", "cancelled"]


def test_a_dialogue_hears_of_a_cancellation_from_outside(client_of, parlour_, tmp_path):
    client = client_of()
    customer = about_to_book(client)
    customer.say("yes", "another one", "one more", "yes")
    first, second = customer.bookings("reference")
    assert client.delete(f"{Customer(client).path}/bookings/{first}").status_code == 404
    for _ in range(2):
        left = client.delete(f"{customer.path}/bookings/{first}").json()["bookings"]
        assert [booking["status"] for booking in left] == ["cancelled", "booked"]
    turns = customer.history()["turns"]
    assert len(turns) == 7 and first in turns[-1]["agent"]["text"]

    assert second in customer.say("what did I order?")["text"]
    parlour_("bookings", tmp_path / "wines.sqlite", "--cancel", second)
    assert second not in customer.say("what did I order?")["text"]


def test_the_owner_may_cancel_while_a_change_is_under_way(client_of, parlour_, tmp_path):
    def accept(booking):
        if booking["replaces"]:
            parlour_("bookings", tmp_path / "wines.sqlite", "--cancel", booking["replaces"])

    customer = about_to_book(client_of(accept=accept))
    customer.say("yes", "make it three", "yes")
    assert customer.bookings() == [("cancelled", "2")]


@pytest.mark.parametrize("verdict", [False, "Fridays are full.", ZeroDivisionError])
def test_an_owner_may_refuse(client_of, verdict):
    def accept(booking):
        if booking["details"]["day"] == "Monday":
            return True
        return 1 / 0 if verdict is ZeroDivisionError else verdict

    customer = about_to_book(client_of(accept=accept))
    refusal = customer.say("yes")
    assert [act[0] for act in refusal["acts"] if "Book" in act[0]] == ["NoBook"]
    assert ("Fridays are full." in refusal["text"]) == isinstance(verdict, str)
    assert not customer.bookings()
    customer.say("two on Monday", "yes")
    assert customer.bookings() == [("booked", "2")]


def test_what_cannot_be_stored_is_not_confirmed(client_of, tmp_path):
    customer = about_to_book(client_of())
    with closing(sqlite3.connect(tmp_path / "wines.sqlite")) as database:
        database.execute(
            "CREATE TRIGGER full BEFORE INSERT ON bookings BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
        assert customer.post(text="yes").status_code == 503
        database.execute("DROP TRIGGER full")
    assert len(customer.history()["turns"]) == 2 and not customer.bookings()
    customer.say("yes")  # the failed turn did not use up the read-back
    assert customer.bookings() == [("booked", "2")]


def test_only_the_owner_is_told_why_the_nlu_fails(client_of, agent, caplog):
    def failing(text, state):
        raise InputError("models.internal does not answer")

    agent.nlu = failing
    customer = Customer(client_of())
    refusal = customer.post(text="a red wine")
    assert refusal.status_code == 503 and "internal" not in refusal.text
    assert "models.internal" in caplog.text
    assert customer.act("Inform/Wine/Colour/Red")["matches"]["count"]


def test_a_dialogue_that_left_memory_goes_on_the_same(client_of, monkeypatch):
    texts = ["a red wine", "not from Italy", "another one", "the cheapest", "show me three"]
    texts += ["the third one", "its rating?", BOOK]
    steady = Customer(client_of())
    expected = [steady.say(text) for text in texts]
    monkeypatch.setattr(sessions, "MAX_IN_MEMORY", 0)
    forgotten = Customer(client_of())
    assert [forgotten.say(text) for text in texts] == expected


def test_the_clock_moves_within_a_dialogue(client_of, agent, monkeypatch):
    times = [datetime(2031, 5, 1, 23, 59), datetime(2031, 5, 2, 0, 1)]
    seen = []
    agent.nlu = lambda text, state: seen.append(state.now) or []
    customer = Customer(client_of())
    for time in times:
        monkeypatch.setattr(concierge, "datetime", type("Clock", (), {"now": lambda t=time: t}))
        customer.say("tomorrow")
    assert seen == times


def test_limits_and_bad_requests(client_of, monkeypatch):
    client = client_of(max_dialogues=1)
    customer = about_to_book(client)
    for body in ({}, {"text": "a" * 2001}, {"text": "a", "acts": []}, {"acts": [["Inform"]]}):
        assert customer.post(**body).status_code == 422
    for content in (b" " * 2**19, iter([b" " * 2**16] * 8)):
        assert client.post(f"{customer.path}/turns", content=content).status_code == 413
    assert client.post("/api/dialogues/guessed/turns", json={"text": "a"}).status_code == 404
    assert client.post("/api/dialogues", json={"run": "wine"}).status_code == 404
    assert client.post("/api/dialogues").status_code == 429

    monkeypatch.setattr(dialogue, "MAX_TURNS", 3)
    customer.say("yes")
    assert customer.post(text="hello").status_code == 429
    client.delete(f"{customer.path}/bookings/{customer.bookings('reference')[0]}")
    assert customer.bookings("status") == ["cancelled"]  # which no limit prevents
    hurried = client_of(rate=2)
    assert 429 in [hurried.get("/api/health").status_code for _ in range(30)]


def test_who_may_ask(client_of, parlour_):
    plain, locked = client_of(), client_of(token="sesame")
    for name, value in {
        "Host": "elsewhere.example",
        "Origin": "http://elsewhere.example",
        "X-Forwarded-For": "127.0.0.1",
        "X-Forwarded-Proto": "https",
        "X-Real-IP": "127.0.0.1",
        "Forwarded": "for=unknown",
        "Via": "1.1 proxy",
    }.items():
        assert plain.post("/api/dialogues", headers={name: value}).status_code == 403
        with_token = {name: value, "Authorization": "Bearer sesame"}
        assert locked.post("/api/dialogues", headers=with_token).status_code == 200
    statuses = {"": 401, "Bearer wrong": 401, "Basic sesame": 401, "bearer sesame": 200}
    for token, status in statuses.items():
        assert locked.post("/api/dialogues", headers={"Authorization": token}).status_code == status
    assert locked.get("/").status_code == locked.get("/api/health").status_code == 200
    assert "PARLOUR_TOKEN" in parlour_.refuses("serve", "rule", "--host", "0.0.0.0")
