"""parlour eval examples/own_agent.py:Agent --world worlds/wines"""

import parlour

world = parlour.World.open("worlds/wines")
((table, about),) = world.spec.domains.items()


class Agent:
    """It knows only plain constraints, so the report shows it failing on the others."""

    def __init__(self):
        self.wanted = {}

    def act(self, turn):
        self.wanted |= {
            s: v for i, _, s, v in turn if i == "Inform" and s not in ("none", "Choice")
        }
        if not (rows := world.find(table, self.wanted)):
            return [["NoOffer", table, "none", "none"]]
        told = [about.key, *(slot for intent, _, slot, _ in turn if intent == "Request")]
        return [["Inform", table, slot, world.cell(table, rows[0], slot)] for slot in told]
