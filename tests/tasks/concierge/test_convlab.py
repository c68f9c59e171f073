from helpers import recorded

import parlour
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
