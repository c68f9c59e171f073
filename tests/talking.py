"""Dialogues whose turns are typed acts, as an NLU would give them, on small invented tables."""

from datetime import datetime

import parlour
from parlour import Act, Intent

NOW = datetime(2027, 1, 4, 9)  # a Monday
TEAS = """\
name,colour,country,price,weight,organic,flavours,description
Monkey King,green,China,$8,100 g,yes,"jasmine, honey",Scented over five nights with fresh blossom.
Iron Goddess,green,China,$14,50 g,no,"orchid, butter",A rolled leaf that opens slowly in the pot.
Hojicha,green,Japan,$6,200 g,yes,"toast, caramel",Roasted over charcoal until it is nearly brown.
First Flush,black,India,$22,50 g,yes,"grape, honey",Picked in March on the steep gardens of the hills.
Breakfast Blend,black,India,$4,250 g,no,"malt, toast",Strong enough to stand up to milk and sugar.
Silver Needle,white,China,$30,25 g,yes,"melon, honey",Only the downy buds that are dried in the sun.
Smoky Pine,black,China,$9,,no,"smoke, resin",Dried over a pine fire that gives it a campfire scent.
"""
FERRIES = """\
origin,destination,departure time,fare
Holm,Skaill,08:00,£5
Holm,Skaill,17:30,£7
Skaill,Holm,09:15,£5
Skaill,Tarbet,12:00,£11
Tarbet,Holm,14:45,£9
"""
_GENERAL = ("Affirm", "Deny", "thank", "greet", "bye", "Chat", "Help")


def agent_for(folder, text, name="teas.csv", **options):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return parlour.load(folder / name, **options)


def typed(turn, domain):
    """'Inform/colour/green; Request/price' as acts."""
    acts = []
    for spelt in filter(None, map(str.strip, turn.split(";"))):
        intent, slot, value = [*spelt.split("/"), "", ""][:3]
        is_lacking = intent == "Unknown" and slot
        own = "" if intent in _GENERAL else domain
        acts.append(Act(Intent(intent), own, slot, "" if is_lacking else value, words=value))
    return acts


class Talk:
    """A person's dialogue, with the NLU's work already done."""

    def __init__(self, agent, **options):
        self.dialogue = agent.start(now=NOW, **options)
        self.domain = next(iter(agent.world.spec.domains))

    def __call__(self, *turns):
        for turn in turns:
            acts = typed(turn, self.domain) if isinstance(turn, str) else turn
            reply = self.dialogue.respond("", understood=acts)
        return reply.text

    @property
    def offer(self):
        return self.dialogue.matches()["rows"][0].get("name")

    @property
    def count(self):
        return self.dialogue.matches()["count"]

    @property
    def booked(self):
        return [(b["name"], *b["details"].values()) for b in self.dialogue.bookings()]
