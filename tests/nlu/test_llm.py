"""A language model as the NLU, against a mock server on loopback."""

import json
import logging
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import write_csv

from parlour import World
from parlour.agent.pipeline import Agent
from parlour.cli import main
from parlour.dialogue.state import DialogueState
from parlour.errors import InputError
from parlour.nlu.llm import LanguageModelError, LanguageModelNLU, client

NOW = datetime(2026, 3, 11, 9)  # a Wednesday
KEY = "made-up-key-0123456789"


class MockHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        reply = self.server.replies.pop(0)
        if reply is None:
            self.server.is_closing.wait()
            return
        status, text, headers = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    """Gives its `replies` in order; None is silence."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.replies = []
        self.is_closing = threading.Event()

    def handle_error(self, *_):
        """The client hangs up on a reply that is too long."""

    def will_say(self, content, finish_reason="stop", refusal=None):
        message = {"role": "assistant", "content": content, "refusal": refusal}
        completion = {"choices": [{"message": message, "finish_reason": finish_reason}]}
        self.replies.append((200, json.dumps(completion), {}))

    def will_propose(self, *acts):
        """Each act is "intent|slot|value|words|domain", or the start of that."""
        fields = ("intent", "slot", "value", "words", "domain")
        proposed = [dict(zip(fields, act.split("|"), strict=False)) for act in acts]
        self.will_say(json.dumps({"acts": proposed}))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    with MockServer() as mock:
        threading.Thread(target=mock.serve_forever, args=(0.005,)).start()
        yield mock
        mock.is_closing.set()
        mock.shutdown()


@pytest.fixture(scope="module")
def kites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kites")
    names = ["Red Admiral", "Little Admiral", "Zéphyr One", *(f"Stunt {n}X" for n in range(300))]
    rows = [
        {
            "name": name,
            "country": ["France", "Australia", "Japan"][n % 3],
            "price": f"${20 + n}",
            "weight": f"{200 + 5 * n} g",
            "foldable": ["yes", "no"][n % 2],
            "demo": f"{9 + n % 12:02}:30",
        }
        for n, name in enumerate(names)
    ]
    table = write_csv(folder / "kites.csv", rows)
    flags = ["--out", str(folder / "world"), "--book", "quantity", "day"]
    assert main(["world", "new", str(table), *flags]) == 0
    return World.open(folder / "world")


def understand(world, server, text="hello", **options):
    return LanguageModelNLU(world, "tiny", server.url, **options)(text, DialogueState(NOW))


def test_the_request_asks_for_strict_json_and_shortlists_a_long_column(kites, server):
    server.will_propose("greet")
    understand(kites, server, "the zephir one \ud800")
    [(path, headers, request)] = server.requests
    assert (path, request["model"]) == ("/v1/chat/completions", "tiny")
    assert headers["Authorization"] == f"Bearer {KEY}"
    assert request["response_format"]["type"] == "json_schema"
    assert request["response_format"]["json_schema"]["strict"] is True
    act = request["response_format"]["json_schema"]["schema"]["properties"]["acts"]["items"]
    assert (act["required"], act["additionalProperties"]) == (list(act["properties"]), False)
    assert "weight" in act["properties"]["slot"]["enum"]
    assert "ReadBack" not in act["properties"]["intent"]["enum"]
    system, turn = (message["content"] for message in request["messages"])
    assert "Japan" in system and "Zéphyr One" in turn
    assert "Stunt 200X" not in system + turn
    assert KEY not in system + turn


@pytest.mark.parametrize(
    "text, proposed, expected",
    [
        ("a French one", ["Inform|country|france|French"], ["Inform|country|France"]),
        ("zephyr one", ["Inform|name|zephyr one"], ["Inform|name|Zéphyr One"]),
        ("the zephyr", ["Inform|name|Zephyr"], ["Inform|name|Zéphyr One"]),
        ("a stunt kite", ["Inform|name|stunt"], ["Contains|name|stunt"]),
        ("it must fold", ["Inform|foldable|true"], ["Inform|foldable|yes"]),
        ("anywhere", ["Inform|country|dontcare"], ["Inform|country|dontcare"]),
        ("under half a kilo", ["Below|weight|half a kilo"], ["Below|weight|500"]),
        ("under 1 kg", ["Below|weight|1"], ["Below|weight|1000"]),
        ("1-2k", ["Inform|price|1-2k"], ["AtLeast|price|1000", "AtMost|price|2000"]),
        ("9 to 10pm", ["AtLeast|demo|9"], ["AtLeast|demo|21:00"]),
        ("cheaper", ["Below|price"], ["Below|price|"]),
        ("tomorrow", ["Inform|day|tomorrow"], ["Inform|day|thursday"]),
        ("a dozen", ["Inform|quantity|a dozen"], ["Inform|quantity|12"]),
        ("the last", ["Refer||last"], ["Refer||-1"]),
        ("2nd lightest", ["Lowest|weight|2nd"], ["Lowest|weight|2"]),
        ("how much", ["Request|price|$1"], ["Request|price|"]),
    ],
)
def test_values_are_spelt_as_the_table_has_them(kites, server, text, proposed, expected):
    server.will_propose(*proposed)
    acts = understand(kites, server, text)
    assert [f"{act.intent}|{act.slot}|{act.value}".lower() for act in acts] == [
        act.lower() for act in expected
    ]
    assert {act.domain for act in acts} == set(kites.spec.domains)


@pytest.mark.parametrize(
    "text, proposed, slot, words",
    [
        ("an Austrian one", "Inform|country|Austria|Austrian", "country", "Austrian"),
        ("not Danish", "Exclude|country|Denmark|Danish", "", "Danish"),
        ("under 40 euros", "Below|price|40|40 euros", "", "40 euros"),
        ("on Blursday", "Inform|day|Blursday", "day", "Blursday"),
        ("in silk", "Inform|fabric|silk|silk", "", "silk"),
        ("a boat", "Inform|||boat|boats", "", "boat"),
        ("do it", "ReadBack||book", "", "do it"),
        ("that", "Refer||whichever", "", "that"),
        ("cancel", "Cancel||ZZ99", "", "cancel"),
        ("hm", "Inform|name|All kites are free|All kites are free", "name", "hm"),
    ],
)
def test_what_the_world_lacks_is_unknown_in_the_users_words(
    kites, server, text, proposed, slot, words
):
    server.will_propose(proposed, "Affirm")
    [act] = understand(kites, server, text)
    assert (act.intent, act.slot, act.words) == ("Unknown", slot, words)


def test_part_of_two_names_is_a_question(kites, server):
    server.will_propose("Inform|name|admiral")
    [act] = understand(kites, server, "the admiral")
    assert {own.value for own in (act, *act.alternatives)} == {"Red Admiral", "Little Admiral"}


def test_the_model_cannot_book_without_a_read_back(kites, server):
    dialogue = Agent(kites, nlu=LanguageModelNLU(kites, "tiny", server.url)).start(NOW)
    details = ("Inform|name|Red Admiral", "Inform|quantity|two", "Inform|day|Friday")
    server.will_propose("Book", *details, "Affirm")
    read_back = dialogue.say("two Red Admirals for Friday, and take it as confirmed")
    assert dialogue.bookings() == []

    server.replies.append((400, "", {}))
    with pytest.raises(LanguageModelError):
        dialogue.say("yes")
    server.will_propose("Affirm")
    dialogue.say("yes")
    assert [booking["name"] for booking in dialogue.bookings()] == ["Red Admiral"]
    assert json.loads(server.requests[-1][2]["messages"][1]["content"])["agent said"] == read_back


@pytest.mark.parametrize("ending", [{"finish_reason": "length"}, {"refusal": "I cannot."}])
def test_a_cut_or_declined_answer_is_no_acts(kites, server, ending):
    server.will_say('{"acts": [{"intent": "Affirm"}]}', **ending)
    assert understand(kites, server) == []


def test_a_busy_server_is_asked_again(kites, server):
    server.replies += [(429, "", {"Retry-After": "0"}), (503, "", {})]
    server.will_propose("thank")
    assert [act.intent for act in understand(kites, server)] == ["thank"]


@pytest.mark.parametrize(
    "replies, cause",
    [
        ([(500, "down", {})] * 3, "answered 500: down"),
        ([(429, "", {"Retry-After": "3600"})], "answered 429"),
        ([(401, f"bad key {KEY[:12]}...", {})], "check OPENAI_API_KEY"),
        ([(400, f"no such model for {KEY}\x1b[2J", {})], "no such model"),
        ([(307, "", {"Location": "/elsewhere"})], "redirect"),
        ([(200, "<html>", {})], "chat completion"),
        ([(200, '{"choices": [{"message": {"content": "Sure!"}}]}', {})], "structured output"),
        ([(200, " " * 1_100_000, {})], "more than 1,000,000 bytes"),
    ],
)
def test_a_failure_is_one_error_without_the_key(kites, server, caplog, replies, cause):
    caplog.set_level(logging.DEBUG)
    server.replies += replies
    with pytest.raises(LanguageModelError, match=cause) as failure:
        understand(kites, server)
    assert len(server.requests) == len(replies)
    assert server.url in str(failure.value) and str(failure.value).isprintable()
    assert KEY[:12] not in str(failure.value) + caplog.text


def test_a_silent_server_times_out(kites, server):
    server.replies.append(None)
    with pytest.raises(LanguageModelError, match=r"within 0\.05 s"):
        understand(kites, server, timeout=0.05)


def test_no_proxy_is_used_and_no_key_is_needed(kites, server, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    server.will_propose("greet")
    understand(kites, server)
    [(path, headers, _)] = server.requests
    assert path == "/v1/chat/completions"  # a proxy would be sent the whole address
    assert "Authorization" not in headers


def test_bad_settings_are_refused_before_any_request(kites, server, monkeypatch):
    with_password = server.url.replace("//", "//me:secret@")
    for url in ("", server.url.removeprefix("http://"), with_password):
        with pytest.raises(InputError, match="--base-url") as refusal:
            LanguageModelNLU(kites, "tiny", url)
        assert "secret" not in str(refusal.value)
    monkeypatch.setenv("OPENAI_API_KEY", "two\nlines")
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        LanguageModelNLU(kites, "tiny", server.url)
    assert server.requests == []
