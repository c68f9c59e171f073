"""parlour eval examples/own_agent.py:Agent --world worlds/wines"""

import parlour

world = parlour.World.open("worlds/wines")
((table, about),) = world.spec.domains.items()
NOT_COLUMNS = ("none", "Choice", "Ref", "NotBook")


class Agent:
    """It knows only plain values and books nothing, so the report shows where it fails."""

    def __init__(self):
        self.wanted = {}

    def act(self, turn):
        """Name the first row that matches, and answer what was asked about it."""
        asked = []
        for intent, _, slot, value in turn:
            if intent == "Inform" and slot not in NOT_COLUMNS:
                self.wanted[slot] = value
            if intent == "Request" and slot not in NOT_COLUMNS:
                asked.append(slot)
        rows = world.find(table, self.wanted)
        if not rows:
            return [["NoOffer", table, "none", "none"]]
        told = [about.key, *asked]
        return [["Inform", table, slot, world.cell(table, rows[0], slot)] for slot in told]
