"""A batch policy, built in or trained, as a stage of the pipeline."""

from dataclasses import replace

from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.sim.batch import Stage
from parlour.sim.kernel import acts as kernel
from parlour.world.codec import Coded, coded_acts
from parlour.world.spaces import compiled_for
from parlour.world.world import World

from .arrays import StateArrays
from .availability import searches_in
from .encoding import decode
from .masks import guarded, on_topic
from .policies import Policy


class KernelPolicy:
    """Observes the state, picks an action of the world's table, and fills in its values."""

    def __init__(self, world: World, batch_policy: Policy, careful: bool = True) -> None:
        """A policy that can play either way plays moves, unless it is bare, as in ConvLab-2."""
        self.world = world
        self.batch_policy = batch_policy
        self._policy = (guarded if careful else on_topic)(world, batch_policy)
        self._plays_moves = (
            careful if batch_policy.plays_moves is None else batch_policy.plays_moves
        )

    def act(self, state: DialogueState) -> list[Act]:
        size = self._policy.state_size
        compiled = compiled_for(self.world, self._plays_moves)
        arrays = StateArrays(self.world, searches_in(self.world, state), state, size, compiled)
        batch = arrays.batch
        batch.run(Stage.OBSERVE)
        batch.choose(self._policy.act(batch))
        batch.run(Stage.FILL)
        if self._policy.edit:
            self._policy.edit(batch)
        reply = coded_acts(batch.dialogues.reply[0])
        return [self._with_row(state, arrays, coded) for coded in reply]

    def _with_row(self, state: DialogueState, arrays: StateArrays, coded: Coded) -> Act:
        """The act, with the row that its value was taken from."""
        is_echo = coded.intent in (kernel.NO_OFFER, kernel.NO_BOOK, kernel.CONFIRM)
        act = decode(arrays.codec, coded, from_row=not is_echo)
        search = arrays.searches.get(act.domain)
        if not search or is_echo or not act.value or act.domain not in state.topics:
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
