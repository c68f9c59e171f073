"""A simulated user in plain Python: `parlour eval rule --users examples/own_user.py:Terse`."""

from parlour import Act, Intent
from parlour.dialogue.acts import REFERENCE


class Terse:
    """Says one thing a turn: its constraints, then its questions, then its booking."""

    def __init__(self, world, goal, rng):
        self.goal = goal  # the judge holds the dialogue to this
        self.agenda = []
        for domain in goal.domain_order:
            wanted = goal.domains[domain]
            constraints = [constraint(domain, wanted, slot) for slot in wanted.info]
            rng.shuffle(constraints)
            self.agenda += constraints or [Act(Intent.INFORM, domain)]
            self.agenda += [Act(Intent.REQUEST, domain, slot) for slot in wanted.reqt]
            self.agenda += [Act(Intent.INFORM, domain, *detail) for detail in wanted.book.items()]
            if wanted.book:
                self.agenda.append(Act(Intent.BOOK, domain))

    def respond(self, reply):
        if any(act.intent == Intent.READ_BACK for act in reply):
            return [Act(Intent.AFFIRM)]
        for act in reply:
            if act.intent == Intent.REQUEST and not self.cares_about(act):
                return [Act(Intent.INFORM, act.domain, act.slot, "dontcare")]
        if self.agenda and is_granted(self.agenda[0], reply):
            self.agenda.pop(0)
        if not self.agenda:
            return [Act(Intent.BYE)]
        if self.agenda[0].intent in (Intent.REQUEST, Intent.BOOK):
            return [self.agenda[0]]  # it stays on the agenda until it is granted
        return [self.agenda.pop(0)]

    def cares_about(self, question):
        wanted = self.goal.domains.get(question.domain)
        return wanted is not None and question.slot in wanted.info | wanted.book


def constraint(domain, wanted, slot):
    intent = Intent(wanted.relations.get(slot, "Inform"))
    return Act(intent, domain, slot, wanted.info[slot])


def is_granted(wish, reply):
    told = {act.slot for act in reply if act.domain == wish.domain and act.value}
    if wish.intent == Intent.BOOK:
        return REFERENCE in told
    return wish.intent == Intent.REQUEST and wish.slot in told
