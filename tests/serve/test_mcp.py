import json
import os
import socket
import sys
import threading
from contextlib import closing, contextmanager

import anyio
import httpx
import httpx2
import pytest
import uvicorn
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

import parlour
from parlour.agent.tools.catalogue import Catalogue
from parlour.agent.tools.toolbox import Toolbox
from parlour.serve.access import Access
from parlour.serve.mcp import http_app, new_server
from parlour.store.by_reference import LedgersByReference
from parlour.store.store import Store

ORDER = {"row_id": "wines-3", "quantity": 2, "day": "Friday"}
TOKEN = "a-long-enough-token"


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "store.sqlite")) as opened:
        yield opened


def server_on(world, store, accept=None):
    return new_server(Toolbox(Catalogue(world), LedgersByReference(store, accept), seed=0))


@contextmanager
def served(app):
    """The SDK's app needs its lifespan to be run."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


def session(target, script, **options):
    async def run():
        async with Client(target, **options) as client:
            return await script(client)

    return anyio.run(run)


async def call(client, name, /, **arguments):
    result = await client.call_tool(name, arguments)
    content = json.loads(result.content[0].text)
    assert result.is_error == ("error" in content)
    return content


async def book(client):
    proposed = await call(client, "book_wines", **ORDER)
    return await call(client, "confirm", proposal=proposed["proposal"])


def test_the_command_serves_toolenvs_tools_on_stdio(cellar, parlour_, tmp_path):
    path = str(tmp_path / "orders.sqlite")
    words = ["-m", "parlour", "mcp", str(cellar.folder), "--store", path]
    command = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))

    async def script(client):
        return client.instructions, (await client.list_tools()).tools, await book(client)

    instructions, tools, done = session(command, script)
    assert "only after a yes" in instructions
    wanted = {tool.name: tool.schema for tool in parlour.ToolEnv(cellar).tools}
    assert {tool.name: tool.input_schema for tool in tools} == wanted
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["confirm"]
    assert done["reference"] in json.dumps(parlour_("bookings", path))


def test_a_proposal_alone_stores_nothing(cellar, store):
    proposed = session(server_on(cellar, store), lambda c: call(c, "book_wines", **ORDER))
    assert "proposal" in proposed
    assert store.dialogues.count() == 0


def test_a_reference_outlasts_the_server_and_opens_only_its_own_booking(cellar, store):
    mine, theirs = (session(server_on(cellar, store), book)["reference"] for _ in range(2))

    async def script(client):
        proposed = await call(client, "cancel_booking", reference=mine)
        cancelled = await call(client, "confirm", proposal=proposed["proposal"])
        again = await call(client, "cancel_booking", reference=mine)
        return cancelled, again, await call(client, "change_wines", reference=theirs, quantity=1)

    cancelled, again, change = session(server_on(cellar, store), script)
    assert (cancelled["status"], cancelled["reference"]) == ("cancelled", mine)
    assert "no standing booking" in again["error"]
    assert "proposal" in change


def test_a_served_dialogues_booking_is_out_of_reach(cellar, store):
    from parlour.bookings.orders import order_of
    from parlour.store.ledgers import ImmediateLedger

    order = order_of(cellar, "wines", 3, {"quantity": "2", "day": "Friday"})
    reference = ImmediateLedger(store, store.dialogues.begin({})).add(order, "").reference
    server = server_on(cellar, store)
    assert "error" in session(server, lambda c: call(c, "cancel_booking", reference=reference))


def test_the_owner_may_refuse(cellar, store):
    server = server_on(cellar, store, accept=lambda booking: "Not on Fridays.")
    assert "Not on Fridays." in session(server, book)["error"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_http_books_for_this_machine_and_for_no_other_site(cellar, store, mode):
    with served(http_app(server_on(cellar, store), Access())) as url:
        assert session(url, book, mode=mode)["status"] == "booked"
        for header in ("origin", "host", "x-forwarded-for"):
            refused = httpx.post(url, json={}, headers={header: "shop.example"}, trust_env=False)
            assert refused.status_code == 403


def test_http_needs_the_token_if_there_is_one(cellar, store):
    with served(http_app(server_on(cellar, store), Access(TOKEN))) as url:
        assert httpx.post(url, json={}, trust_env=False).status_code == 401
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False)
        assert session(streamable_http_client(url, http_client=http), book)["status"] == "booked"


def test_another_address_is_refused_without_a_token(cellar, parlour_, monkeypatch):
    monkeypatch.delenv("PARLOUR_TOKEN", raising=False)
    assert "PARLOUR_TOKEN" in parlour_.refuses("mcp", cellar.folder, "--host", "0.0.0.0")
