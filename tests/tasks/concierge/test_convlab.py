import csv
import sys

import pytest
from helpers import recorded

import parlour
from parlour.runs.folder import Run
from parlour.tasks.concierge.convlab import ConvLabAgent


def test_it_answers_convlabs_user_in_convlabs_acts_and_references(multiwoz, data):
    agent, booked = ConvLabAgent(parlour.load("rule", world=multiwoz.folder)), 0
    for transcript in recorded(data, "transcripts"):
        if transcript["policy"] != "rule":
            continue
        agent.init_session()
        for turn in transcript["turns"]:
            for intent, domain, slot, value in agent.response(turn["user"]):
                assert any(
                    name.startswith(f"{domain}-{intent}-{slot}-") for name in multiwoz.atom_numbers
                )
                if slot == "Ref":
                    name = turn["user"][0][1].lower()
                    assert len(value) == 8
                    assert int(value) in multiwoz.find(
                        name, transcript["goal"]["domains"][name]["info"]
                    )
                    booked += 1
    assert booked > 20


def test_it_names_what_is_wrong(parlour_, multiwoz, tmp_path):
    assert "not the world town" in parlour_.refuses("eval", "rule", "--convlab", tmp_path)
    flags = ["--world", multiwoz.folder, "--convlab", tmp_path]
    assert "is not a ConvLab-2 checkout" in parlour_.refuses("eval", "rule", *flags)


# The least of ConvLab-2's interface that Parlour calls. Its user wants one hotel's phone number.
STAND_IN = {
    "dialog_agent/__init__.py": """
class PipelineAgent:
    def __init__(self, nlu, tracker, policy, nlg, name):
        self.policy = policy

class BiSession:
    def __init__(self, system, user, knowledge, evaluator):
        self.system, self.evaluator = system, evaluator

    def init_session(self):
        self.system.init_session()
        self.evaluator.heard = []
        self.turns = [["Inform", "Hotel", "Area", "north"], ["Request", "Hotel", "Phone", "?"]]

    def next_turn(self, last):
        turn = [self.turns.pop(0)]
        reply = self.system.response(turn)
        self.evaluator.heard += reply
        return reply, turn, not self.turns, 0
""",
    "evaluator/multiwoz_eval.py": """
class MultiWozEvaluator:
    goal = {"hotel": {}}

    def domain_success(self, domain):
        return self.task_success()

    def task_success(self):
        return {"acorn guest house", "01223353888"} <= {act[3] for act in self.heard}

    def inform_F1(self):
        return 1.0, 0.5, None

    def book_rate(self):
        return None
""",
    "policy/rule/multiwoz/__init__.py": """
class RulePolicy:
    def __init__(self, character):
        self.policy = self.goal = self

    def task_complete(self):
        return True
""",
    "policy/rule/multiwoz/policy_agenda_multiwoz.py": "",
    "dst/rule/multiwoz.py": "",
}


@pytest.mark.parametrize(("policy", "success"), [("rule", 1), ("never-offer", 0)])
def test_eval_takes_its_scores_from_the_checkouts_evaluator(
    parlour_, multiwoz, tmp_path, monkeypatch, policy, success
):
    for name, source in STAND_IN.items():
        file = tmp_path / "convlab2" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source)
    monkeypatch.setattr(sys, "path", [*sys.path])
    try:
        scores = parlour_(
            "eval", policy, "--world", multiwoz.folder, "--convlab", tmp_path, "-n", 3
        )
    finally:
        for name in [name for name in sys.modules if name.startswith("convlab2")]:
            del sys.modules[name]
    assert (scores["judge"], scores["n"], scores["turns"]) == ("ConvLab-2", 3, 2)
    assert (scores["success"], scores["inform_recall"], scores["book_rate"]) == (success, 0.5, None)
    assert scores["by_domain"]["hotel"]["success"] == success

    Run.create(tmp_path / "score", {"recipe": policy}, result={"eval": scores})
    flags = ["--csv", tmp_path / "t.csv", "--markdown", tmp_path / "t.md"]
    assert parlour_.run("compare", tmp_path / "score", *flags) == 0, parlour_.err
    assert "By domain: inside ConvLab-2" in parlour_.out
    (row,) = csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    assert (row["judge"], float(row["success"])) == ("ConvLab-2", success)
