"""Visitors, the owner and anyone else: what each may reach, and what is logged of them."""

import json
import logging
import time

import jwt
import pytest
from prometheus_client.parser import text_string_to_metric_families
from serving import OWNER, SECRET, SITE, TOKEN, Visitor, signed

from parlour.errors import InputError
from parlour.serve import rates
from parlour.serve.access import origin_of

OWNERS_REQUESTS = [
    ("GET", "/api/owner/bookings"),
    ("DELETE", "/api/owner/bookings/{reference}"),
    ("GET", "/api/owner/callers"),
    ("POST", "/api/owner/deletions"),
    ("GET", "/api/owner/review"),
    ("POST", "/api/owner/review/{turn}"),
    ("POST", "/api/owner/review/{turn}/readings"),
    ("GET", "/metrics"),
]


@pytest.mark.parametrize("access", [{}, {"token": TOKEN}, {"origins": (SITE,)}])
def test_a_request_that_looks_local_is_not_the_owner(client_of, access):
    client = client_of(**access)
    paths = client.app.openapi()["paths"]
    of_owner = {
        (method.upper(), path)
        for path, methods in paths.items()
        for method, route in methods.items()
        if route["tags"] == ["owner"]
    }
    assert of_owner == set(OWNERS_REQUESTS)
    for method, path in OWNERS_REQUESTS:
        for authorization in ("", "Bearer", "Bearer ", "Bearer guess"):
            headers = {"Authorization": authorization}
            assert client.request(method, path, headers=headers).status_code == 401
    assert client.post("/api/dialogues", json={"customer": "c-17"}).status_code == 401
    assert client.post("/api/dialogues").status_code == (401 if access else 200)


def test_a_visitor_books_in_words_and_sees_no_acts(shop):
    visitor = Visitor(shop)
    offer = visitor.say("a red wine")
    assert offer.keys() == {"text", "cards", "awaits_yes", "bookings"}
    card = offer["cards"][0]
    assert card["title"] in offer["text"] and ["Colour", "Red"] in card["cells"]
    assert visitor.say("two on Friday")["awaits_yes"]
    (booking,) = visitor.say("yes")["bookings"]
    assert booking.keys() == {"reference", "status", "name", "details"}
    assert "Inform" not in shop.get(visitor.path).text
    direct = {"text": "", "acts": [["Request", "Wine", "Ref", "?"]]}
    assert shop.post(f"{visitor.path}/turns", json=direct).status_code == 422

    cancelling = f"/bookings/{booking['reference']}"
    assert shop.delete(Visitor(shop).path + cancelling).status_code == 404
    assert shop.get(visitor.path.replace("/widget", "/api")).status_code == 401
    assert shop.delete(visitor.path + cancelling).json()["bookings"][0]["status"] == "cancelled"


def test_only_listed_sites_have_visitors(shop, client_of):
    allowed = shop.post("/widget/dialogues", headers={"Origin": SITE})
    assert allowed.headers["access-control-allow-origin"] == SITE
    for origin in (f"{SITE}.other.example", "http://shop.example", "null"):
        refused = shop.post("/widget/dialogues", headers={"Origin": origin})
        assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers
    assert client_of(token=TOKEN).post("/widget/dialogues").status_code == 403
    assert shop.post("/widget/dialogues", content=b" " * 2**19).status_code == 413
    broken = {"content": rb'{"text": "\ud800"}', "headers": {"Content-Type": "application/json"}}
    assert shop.post(f"{Visitor(shop).path}/turns", **broken).status_code == 422
    assert "wines" not in shop.post("/widget/dialogues", json={"run": "wine"}).text


def test_an_origin_is_spelt_as_browsers_do():
    assert origin_of("HTTPS://Shop.Example:443/") == SITE
    assert origin_of("http://[::1]:8080") == "http://[::1]:8080"
    assert origin_of("https://bücher.example") == "https://xn--bcher-kva.example"
    for site in ("*", "shop.example", "https://*.example", f"{SITE}/cart", f"{SITE}:port"):
        with pytest.raises(InputError, match="name one site"):
            origin_of(site)


def test_a_visitor_is_slowed_down_until_the_next_minute(client_of, monkeypatch):
    monkeypatch.setattr(rates, "monotonic", lambda: 100)
    client = client_of(origins=(SITE,), visitor_rate=12)
    visitor = Visitor(client)
    visitor.say("a red wine", "another one")
    refused = client.get(visitor.path, headers={"Origin": SITE, "X-Forwarded-For": "192.0.2.1"})
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "60")
    assert refused.headers["access-control-allow-origin"] == SITE
    monkeypatch.setattr(rates, "monotonic", lambda: 160)
    assert visitor.say("another one")["cards"]


def test_the_addresses_of_one_subscriber_share_a_limit():
    limit = rates.RateLimit(1, seconds=10**6)
    for address in ("2001:db8::1", "2001:db8:0:1::1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"):
        limit.charge({"client": (address, 0)})
    for address in ("2001:db8::2", "192.0.2.1"):
        with pytest.raises(Exception, match="429"):
            limit.charge({"client": (address, 0)})


def test_a_customers_id_counts_only_if_the_site_signed_it(shop, client_of):
    unsound = [
        "c-17",
        signed(secret=SECRET[::-1]),
        jwt.encode({"sub": "c-17", "exp": time.time() + 600}, None, "none"),
        signed(exp=time.time() - 600),
        signed(sub=""),
        signed(sub="a\0b"),
        jwt.encode({"sub": "c-17"}, jwt.Key.load(SECRET, "HS256"), "HS256"),
    ]
    for customer in unsound:
        assert shop.post("/widget/dialogues", json={"customer": customer}).status_code == 403
    secretless = client_of(origins=(SITE,))
    assert secretless.post("/widget/dialogues", json={"customer": signed()}).status_code == 403
    Visitor(shop, customer=signed()).book()
    (booking,) = shop.get("/api/owner/bookings", headers=OWNER).json()["bookings"]
    assert booking["customer"] == "c-17"


def test_the_owner_cancels_and_deletes(shop):
    def delete(**which):
        return shop.post("/api/owner/deletions", json=which, headers=OWNER)

    known = Visitor(shop, customer=signed())
    other = Visitor(shop)
    known.book()
    reference = other.book()
    assert shop.delete("/api/owner/bookings/NONE", headers=OWNER).status_code == 404
    shop.delete(f"/api/owner/bookings/{reference}", headers=OWNER)
    assert shop.get(other.path).json()["bookings"][0]["status"] == "cancelled"

    for vague in ({}, {"customer": ""}, {"customer": "c-17", "older_than_days": 1}):
        assert delete(**vague).status_code == 422
    assert delete(older_than_days=1).json()["dialogues"] == 0
    assert delete(customer="c-17").json()["bookings"] == 1
    assert shop.get(known.path).status_code == 404 and shop.get(other.path).is_success


def test_logs_and_metrics_hold_nothing_of_a_customers(shop, agent, caplog):
    caplog.set_level(logging.INFO, "parlour")
    visitor = Visitor(shop)
    visitor.say("a red wine", "zanzibar")
    shop.get("/zanzibar?zanzibar")
    agent.nlu = lambda text, state: int(text)
    assert shop.post(f"{visitor.path}/turns", json={"text": "zanzibar"}).status_code == 500
    metrics = shop.get("/metrics", headers=OWNER).text

    logged = [record for record in caplog.records if record.name.startswith("parlour")]
    written = metrics + "".join(record.getMessage() for record in logged)
    assert "ValueError" in written and "zanzibar" not in written and visitor.id not in written
    lines = [json.loads(own.message) for own in logged if own.name == "parlour.requests"]
    turns = [line["status"] for line in lines if line["route"].endswith("{dialogue}/turns")]
    assert turns == [200, 200, 500]
    samples = {
        (sample.name, sample.labels.get("outcome")): sample.value
        for family in text_string_to_metric_families(metrics)
        for sample in family.samples
    }
    assert samples["parlour_turns_total", "not understood"] == 1
    assert samples["parlour_turns_total", "understood"] == samples["parlour_dialogues", None] == 1
