"""`parlour serve` in a process of its own."""

import asyncio
import json
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest
import uvicorn
from helpers import acts, cellar_rows, write_csv

from parlour.cli.common.hosting import bound, listening

RELEASED = Path(__file__).parents[1] / "releases" / "store"
# It asks for the stop in the middle of a booking, and outlasts the server's next look at that.
STOPPING_DESK = """import os, signal, time
def accept(booking):
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.5)
"""


def post(server, dialogue, **body):
    return server.post(f"/api/dialogues/{dialogue}/turns", json=body).raise_for_status().json()


def test_a_table_is_served_through_a_kill_and_an_edit(serve, parlour_, tmp_path):
    rows = cellar_rows(40)
    table = write_csv(tmp_path / "wines.csv", rows)
    words = [table, "--book", "quantity", "day"]
    server = serve(*words)
    dialogue = server.post("/api/dialogues").json()["id"]
    offered = post(server, dialogue, text="I want a red wine")["matches"]["rows"][0]
    order = acts("Request/Wine/Ref/?; Inform/Wine/Quantity/2; Inform/Wine/Day/Friday")
    booked = post(server, dialogue, acts=order, request_id="once")
    libraries = [mapped.path for mapped in psutil.Process(server.process.pid).memory_maps()]
    assert not [path for path in libraries if "libtorch" in path]
    assert "in use by another server" in parlour_.refuses("serve", *words, "--port", 0)
    server.process.kill()
    server.process.wait()

    write_csv(table, rows[::-1])
    server = serve(*words)
    assert post(server, dialogue, acts=order, request_id="once") == booked
    assert offered["SKU"] in post(server, dialogue, acts=acts("Request/Wine/SKU/?"))["text"]
    (booking,) = parlour_("bookings", table)["bookings"]
    assert (booking["name"], booking["status"]) == (offered["Name"], "booked")


def test_a_released_store_goes_on(serve, parlour_, tmp_path):
    world = shutil.copytree(RELEASED, tmp_path / "teas")
    server = serve("rule", "--world", world)
    assert not list(world.glob("*sqlite*"))
    with closing(sqlite3.connect(parlour_("bookings", world)["store"])) as database:
        (dialogue,) = database.execute("SELECT id FROM dialogues ORDER BY rowid").fetchone()

    turns = server.get(f"/api/dialogues/{dialogue}").json()["turns"]
    assert turns[-1]["user"] == {"text": "another one"}
    assert post(server, dialogue, text="make it 3", request_id="r3") == turns[3]["agent"]
    price = post(server, dialogue, acts=acts("Request/Tea/Price/?"))
    assert "$7" in price["text"] and price["matches"]["rows"][0]["Name"] == "Spring Rain"
    assert "EBQBPJN2UO" in post(server, dialogue, acts=acts("Inform/Tea/NotBook/none"))["text"]
    statuses = [booking["status"] for booking in parlour_("bookings", world)["bookings"]]
    assert statuses == ["replaced", "cancelled", "cancelled"]

    flags = ["--world", world, "--users", "cooperative", "-n", 30]
    assert parlour_("eval", server.base_url, *flags)["success"] == 1
    # This is all that a bare proxy_pass shows of itself, in older versions of nginx.
    with socket.create_connection((server.base_url.host, server.base_url.port)) as connection:
        connection.sendall(b"GET /api/runs HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 403"


def test_a_server_that_is_told_to_stop_finishes_its_turn(serve, cellar, tmp_path):
    desk = tmp_path / "desk.py"
    desk.write_text(STOPPING_DESK)
    requests = tmp_path / "requests.log"
    flags = ["--accept", f"{desk}:accept", "--request-log", requests, "--store", tmp_path / "s"]
    server = serve(cellar.folder, *flags)
    dialogue = server.post("/api/dialogues").json()["id"]
    post(server, dialogue, acts=acts("Inform/Wine/Colour/Red"))
    order = acts("Request/Wine/Ref/?; Inform/Wine/Quantity/2; Inform/Wine/Day/Friday")
    assert "Book" in [act[0] for act in post(server, dialogue, acts=order)["acts"]]
    assert server.process.wait() == 0 and not list(tmp_path.glob("s-wal"))
    assert [json.loads(line)["status"] for line in requests.read_text().splitlines()] == [200] * 3


def test_unsafe_settings_are_refused(parlour_, monkeypatch):
    public = ["serve", "rule", "--allow-origin"]
    assert "name one site" in parlour_.refuses(*public, "*")
    assert "16 or more" in parlour_.refuses(*public, "https://shop.example", "--token", "short")
    assert "not an IP address" in parlour_.refuses("serve", "rule", "--proxy", "*")
    monkeypatch.setenv("PARLOUR_CUSTOMER_SECRET", "short")
    assert "32 or more" in parlour_.refuses("serve", "rule")


@pytest.mark.parametrize(("proxies", "client"), [((), "127.0.0.1"), (["127.0.0.1"], "192.0.2.7")])
def test_only_a_named_proxy_is_believed(proxies, client, monkeypatch):
    seen = []

    async def app(scope, receive, send):
        seen.append(scope["client"][0])

    def run(server, sockets):
        server.config.load()
        forwarded = [(b"x-forwarded-for", b"198.51.100.1, 192.0.2.7")]
        scope = {"type": "http", "client": ("127.0.0.1", 1), "headers": forwarded}
        asyncio.run(server.config.loaded_app(scope, None, None))

    monkeypatch.setattr(uvicorn.Server, "run", run)
    with bound("127.0.0.1", 0) as listener, listening(app, listener, proxies):
        pass
    assert seen == [client]
