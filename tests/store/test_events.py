import base64
import hashlib
import hmac
import json
import queue
from contextlib import closing

import pytest
from fastapi import FastAPI, Request, Response

from parlour.serve.delivery import Undelivered, Webhook, delivering
from parlour.store.ledgers import new_ledger
from parlour.store.store import Store

from .orders import event_types, order

KEY = b"a key of more than 24 bytes"


def test_each_change_is_told_once_and_in_order(store):
    ledger = new_ledger(store, "c-17")
    told = queue.Queue()
    with delivering(store.outbox, [told.put], "teas"):
        first = ledger.add(order("Assam"), "")
        booked = told.get(timeout=30)
        second = ledger.add(order("Assam", 2), "", replaces=first)
        store.cancel(second.reference)
        ledger.call_person("is anyone there?")
        changed, cancelled, call = (told.get(timeout=30) for _ in range(3))
    events = [booked, changed, cancelled, call]
    assert [event["type"] for event in events] == ["booked", "changed", "cancelled", "wants_person"]
    assert len({event["id"] for event in events}) == 4 and told.empty()
    assert {(event["customer"], event["run"]) for event in events} == {("c-17", "teas")}
    assert changed["replaces"] == booked["booking"] | {"status": "replaced"}
    assert (cancelled["booking"], cancelled["by"]) == (store.bookings.all()[1], "owner")
    assert call["message"] == "is anyone there?"


def test_a_failure_holds_up_only_its_own_dialogue_and_loses_nothing(store, place, caplog):
    unlucky = new_ledger(store)
    unlucky.cancel(unlucky.add(order("Assam"), ""))
    new_ledger(store).add(order("Mint"), "")
    ids = [event["id"] for event in store.outbox.waiting()]
    told = queue.Queue()

    def fussy(event):
        if event.pop("id") == ids[0]:
            raise SystemExit
        told.put(event)

    with delivering(store.outbox, [fussy], "teas"):
        assert told.get(timeout=30)["booking"]["name"] == "Mint"
    assert told.empty() and ids[0] in caplog.text
    with closing(Store(place)) as restarted, delivering(restarted.outbox, [told.put], "teas"):
        assert [told.get(timeout=30)["id"] for _ in range(2)] == ids[:2]


def test_two_servers_never_deliver_an_event_at_once(postgres):
    url = postgres.new_store()
    with closing(Store(url)) as one, closing(Store(url)) as other:
        ledger = new_ledger(one)
        ledger.cancel(ledger.add(order("Assam"), ""))
        seen_by_other = []

        def deliver(event):
            other.outbox.retry_now()
            assert not other.outbox.deliver_next(seen_by_other.append)
            return True

        assert one.outbox.deliver_next(deliver)
        assert not seen_by_other and event_types(other) == ["cancelled"]


@pytest.mark.parametrize("secret", [KEY.decode(), f"whsec_{base64.b64encode(KEY).decode()}"])
def test_a_webhook_is_signed_and_only_success_counts(host, secret, caplog):
    receiver = FastAPI()
    received = []

    @receiver.post("/{status}")
    async def receive(status: int, request: Request):
        received.append((request.headers, await request.body()))
        return Response(status_code=status, headers={"location": "/200"})

    address = host(receiver)
    event = {"id": "evt_1", "message": "à bientôt"}
    caplog.set_level("INFO")
    with closing(Webhook(f"{address}204".replace("//", "//shop:sesame@"), secret)) as webhook:
        webhook(event)
    headers, body = received[0]
    assert headers["authorization"].startswith("Basic ") and "sesame" not in caplog.text
    signed = f"evt_1.{headers['webhook-timestamp']}.".encode() + body
    signature = base64.b64encode(hmac.new(KEY, signed, hashlib.sha256).digest()).decode()
    assert headers["webhook-signature"] == f"v1,{signature}"
    assert (headers["webhook-id"], json.loads(body)) == ("evt_1", event)
    for status in (307, 500):
        webhook = Webhook(f"{address}{status}?key=sesame", secret)
        with closing(webhook), pytest.raises(Undelivered, match=f"^127.0.0.1 answered {status}$"):
            webhook(event)


def test_a_wrong_flag_is_refused_before_anything_loads(parlour_, monkeypatch):
    serve = ["serve", "no-such-table.csv", "--port", 0]
    monkeypatch.delenv("PARLOUR_WEBHOOK_SECRET", raising=False)
    assert "PARLOUR_WEBHOOK_SECRET" in parlour_.refuses(*serve, "--webhook", "http://127.0.0.1/")
    assert "https://" in parlour_.refuses(*serve, "--webhook", "orders")
    assert "plain function" in parlour_.refuses(*serve, "--on-event", "asyncio:sleep")
