import re
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import httpx
import pytest
from fastapi.testclient import TestClient
from helpers import acts
from serving import SECRET, SITE, TOKEN

from parlour.agent.pipeline import Agent
from parlour.agent.wire import from_wire
from parlour.serve.access import Access
from parlour.serve.app import new_app
from parlour.serve.backends import ServedModel
from parlour.serve.backends.concierge import ConciergeBackend
from parlour.serve.sessions import Sessions
from parlour.store.store import Store

MEANINGS = {
    "a red wine": "Inform/Wine/Colour/Red",
    "not from italy": "Exclude/Wine/Country/Italy",
    "another one": "Another/Wine/none/none",
    "the cheapest": "Lowest/Wine/Price/none",
    "show me three": "Show/Wine/Choice/3",
    "the third one": "Refer/Wine/none/3",
    "its rating?": "Request/Wine/Rating/?",
    "two on friday": "Request/Wine/Ref/?; Inform/Wine/Quantity/2; Inform/Wine/Day/Friday",
    "two on monday": "Request/Wine/Ref/?; Inform/Wine/Quantity/2; Inform/Wine/Day/Monday",
    "make it three": "Change/Wine/none/none; Inform/Wine/Quantity/3",
    "one more": "Also/Wine/none/none; Request/Wine/Ref/?; Inform/Wine/Quantity/1",
    "cancel them all": "Cancel/Wine/none/all",
    "what did i order?": "Bookings/general/none/none",
    "yes": "Affirm/general/none/none",
    "goodbye": "bye/general/none/none",
}


@pytest.fixture
def agent(cellar):
    """Its NLU knows a few phrases by heart, so that these tests are of the server alone."""

    def nlu(text, state):
        return from_wire(cellar, acts(MEANINGS.get(text.lower(), "")))

    return Agent(cellar, nlu=nlu)


@pytest.fixture
def app_of(agent, tmp_path):
    """Makes an app with a model of each name. An app made later is like a server restarted."""
    with ExitStack() as stores:

        def make(*names, agent=agent, accept=None, max_dialogues=100, **access):
            models = []
            for name in names or ["wines"]:
                store = stores.enter_context(closing(Store(tmp_path / f"{name}.sqlite")))
                models.append(ServedModel(name, ConciergeBackend(agent), store))
            sessions = Sessions(models, accept, max_dialogues)
            return new_app(sessions, Access(**{"rate": 10**6, **access}))

        yield make


@pytest.fixture
def client_of(app_of):
    with ExitStack() as clients:  # entered, a client has one event loop for all its requests
        yield lambda **options: clients.enter_context(
            TestClient(app_of(**options), "http://127.0.0.1")
        )


@pytest.fixture
def shop(client_of):
    """The client of a server that is open to visitors."""
    return client_of(token=TOKEN, origins=(SITE,), visitor_rate=10**6, customer_secret=SECRET)


@contextmanager
def _serving(*words):
    """A real server on a free port of loopback. The client has its `process`."""
    command = [sys.executable, "-m", "parlour", "serve", *map(str, words), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (address := re.search(r"Serving .* at (http://\S+)", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            with httpx.Client(base_url=address[1], timeout=60, trust_env=False) as client:
                client.process = process
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def serve():
    with ExitStack() as servers:
        yield lambda *words: servers.enter_context(_serving(*words))
