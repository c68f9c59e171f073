"""parlour eval examples/own_agent.py:Agent --world worlds/wines"""

import parlour

world = parlour.World.open("worlds/wines")
((table, about),) = world.spec.domains.items()


class Agent:
    """It knows only plain values and books nothing, so the report shows where it fails."""

    def __init__(self):
        self.wanted = {}

    def act(self, turn):
        turn = [act for act in turn if act[2] not in ("none", "Choice", "Ref", "NotBook")]
        self.wanted |= {slot: value for intent, _, slot, value in turn if intent == "Inform"}
        rows = world.find(table, self.wanted)[:1]
        told = [about.key, *(slot for intent, _, slot, _ in turn if intent == "Request")]
        facts = [["Inform", table, s, world.cell(table, row, s)] for row in rows for s in told]
        return facts or [["NoOffer", table, "none", "none"]]
