"""Two stages of your own: parlour talk wines.csv --policy examples/own_stages.py:AskFirst"""

from parlour import Act, DialogueState, Intent, World
from parlour.nlg.system import SystemNLG

FEW = 10


class AskFirst:
    """A policy that asks about the search until few rows are left, and only then offers one."""

    def __init__(self, world: World) -> None:
        self.world = world

    def act(self, state: DialogueState) -> list[Act]:
        domain = self.world.spec.domains[state.domain]
        topic = state.topics[state.domain]
        unsaid = [slot for slot in domain.searched if slot not in (*topic.slots, domain.key)]
        if topic.count > FEW and unsaid:
            return [Act(Intent.REQUEST, state.domain, unsaid[0])]
        # The guardrails fill in the row's name, any answers, or that nothing matches.
        return [Act(Intent.RECOMMEND, state.domain, domain.key)]


class Sommelier(SystemNLG):
    """The built-in wording, with another goodbye."""

    def __call__(self, acts: list[Act], state: DialogueState) -> str:
        if acts == [Act(Intent.BYE)]:
            return "Santé!"
        return super().__call__(acts, state)
