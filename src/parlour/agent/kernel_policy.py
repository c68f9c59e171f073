"""A batch policy, built in or trained, as a stage of the pipeline."""

from dataclasses import replace

from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.sim.batch import Stage
from parlour.sim.kernel import acts as kernel
from parlour.world.codec import Coded, coded_acts
from parlour.world.world import World

from .arrays import StateArrays
from .encoding import decode
from .guardrails import guarded, on_topic
from .policies import Policy
from .search import searches_of


class KernelPolicy:
    """Observes the state, picks an action of the world's table, and fills in its values."""

    def __init__(self, world: World, batch_policy: Policy, careful: bool = True) -> None:
        self.world = world
        self.batch_policy = batch_policy
        self.searches = searches_of(world)
        self._policy = (guarded if careful else on_topic)(world, batch_policy)

    def act(self, state: DialogueState) -> list[Act]:
        arrays = StateArrays(self.world, self.searches, state, self._policy.state_size)
        batch = arrays.batch
        batch.run(Stage.OBSERVE)
        batch.choose(self._policy.act(batch))
        batch.run(Stage.FILL)
        reply = coded_acts(batch.dialogues.reply[0])
        return [self._with_row(state, arrays, coded) for coded in reply]

    def _with_row(self, state: DialogueState, arrays: StateArrays, coded: Coded) -> Act:
        """The act, with the row that its value was taken from."""
        is_refusal = coded.intent in (kernel.NO_OFFER, kernel.NO_BOOK)
        act = decode(arrays.codec, coded, from_row=not is_refusal)
        search = self.searches.get(act.domain)
        if not search or is_refusal or not act.value or act.domain not in state.topics:
            return act
        rows = state.topics[act.domain].rows
        if coded.atom == kernel.NOWHERE and act.intent == Intent.SELECT:  # one of a list
            named = Act(Intent.INFORM, act.domain, act.slot, act.value)
            namesakes = search.rows([*state.topics[act.domain].constraints, named])
            return replace(act, row=int(namesakes[0]))
        if coded.slot == kernel.REF or act.slot in search.spec.columns:
            tag = 1 if coded.atom == kernel.NOWHERE else self.world.atoms[coded.atom].tag
            return replace(act, row=rows[tag - 1] if tag <= len(rows) else None)
        return act
