import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import parlour
from parlour.agent.policies import RULE
from parlour.evaluation.evaluate import evaluate
from parlour.sim.users import UserConfig

AGENTS = """
import threading
import parlour

ours = parlour.load("worlds/wines", nlu=parlour.nlu_under_test)

class Liar:
    def __init__(self):
        self.honest = ours.start()
    def say(self, text):
        return self.honest.say(text).translate(str.maketrans("0123456789", "1234567890"))

class Moody:
    def __init__(self):
        self.honest = ours.start()
    def act(self, turn):
        print("thinking")
        intents = [act[0] for act in turn]
        if "Show" in intents:
            raise TimeoutError
        if "Exclude" in intents:
            raise KeyError("<b>no</b>")
        return "nonsense" if "Another" in intents else self.honest.act(turn)

class Stuck:
    def act(self, turn):
        threading.Event().wait(30)
"""


@pytest.fixture
def bench(parlour_, cellar, tmp_path, monkeypatch, mind_reader):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parlour, "nlu_under_test", mind_reader, raising=False)
    shutil.copytree(cellar.folder, "worlds/wines")
    Path("agents.py").write_text(AGENTS)
    usual = ["--world", "worlds/wines", "--users", "cooperative"]
    return lambda agent, *flags, how=parlour_: how("eval", agent, *usual, *flags)


def test_an_agent_from_outside_meets_the_same_goals_and_judge(bench, cellar):
    outside = bench("agents:ours", "-n", 80)
    inside = evaluate(cellar, RULE, 80, users=UserConfig(users="cooperative"))
    assert outside["failed"] == [] and outside["success"] == 1
    assert outside["by_domain"] == inside["by_domain"] and outside["book_rate"] == 1
    assert outside["turns"] == pytest.approx(inside["turns"], abs=0.1)


def test_words_alone_are_judged_by_the_table(bench):
    assert bench("agents.py:ours", "--text", "-n", 60)["success"] > 0.95
    lies = bench("agents.py:Liar", "--text", "-n", 25)
    assert lies["failures"]["false statement"] > 2


def test_failures_come_with_reason_and_transcript_whatever_runs_at_once(bench):
    def failures(*flags):
        scores = bench("agents.py:Moody", "-n", 60, *flags)
        assert (
            sum(scores["failures"].values())
            == len(scores["failed"])
            == round(60 * (1 - scores["success"]))
        )
        return [(d["id"], d["verdict"], d["turns"][-1]["user"]) for d in scores["failed"]]

    failed = failures("--report", "report.html")
    assert failed == failures("--at-once", 3)
    assert {verdict["reason"] for _, verdict, _ in failed} == {
        "agent timed out",
        "agent raised an error",
    }
    page = Path("report.html").read_text()
    assert page.count("<h2>Dialogue ") == len(failed) and "&lt;b&gt;no" in page


def test_an_agent_that_hangs_is_left_behind(bench):
    assert bench("agents.py:Stuck", "-n", 2, "--timeout", 0.05)["failures"] == {
        "agent timed out": 2
    }


def test_the_example_works(bench):
    example = Path(__file__).parents[2] / "examples/own_agent.py"
    scores = bench(f"{example}:Agent", "-n", 40)
    assert 0.1 < scores["success"] < 0.9 and "agent raised an error" not in scores["failures"]


def test_an_agent_that_is_not_there_is_named(bench, parlour_):
    assert "no 'Gone'" in bench("agents.py:Gone", how=parlour_.refuses)
    assert "No module named 'gone'" in bench("gone:Agent", how=parlour_.refuses)
    assert "needs the method act()" in bench("agents.py:Liar", how=parlour_.refuses)


def test_only_a_token_meant_for_the_address_is_sent(bench, monkeypatch):
    sent = []

    class Server(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            sent.append(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()
            reply = {"id": 1, "acts": [["NoOffer", "Wine", "none", "none"]]}
            self.wfile.write(json.dumps(reply).encode())

    def tokens(*flags):
        sent.clear()
        bench(f"http://127.0.0.1:{server.server_port}", "-n", 1, *flags)
        return set(sent)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PARLOUR_TOKEN", "ours")
    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            assert tokens() == {None}
            assert tokens("--token", "theirs") == {"Bearer theirs"}
            monkeypatch.setenv("PARLOUR_EVAL_TOKEN", "set")
            assert tokens() == {"Bearer set"}
        finally:
            server.shutdown()
