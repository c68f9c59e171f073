"""Between a batch's users and its tracker: their acts become words, and the words acts again.

This is how a policy trains through text. It meets the NLU's mistakes, but not the rest of the
pipeline, so the score of the served agent is the evaluator's to take.
"""

from itertools import starmap

import numpy as np

from parlour.agent.context import resolve
from parlour.agent.encoding import decode, encode_user
from parlour.agent.hearing import Hearing
from parlour.agent.search import searches_of
from parlour.agent.wire import from_wire
from parlour.dialogue.acts import Act, Intent, intents_of
from parlour.dialogue.state import DialogueState
from parlour.nlg.system import SystemNLG
from parlour.nlg.user.turns import UserNLG
from parlour.nlu.neural import NeuralNLU
from parlour.sim.batch import Batch, Split
from parlour.sim.kernel.acts import STRANGE
from parlour.world.codec import Codec, Coded, coded_acts, write_acts
from parlour.world.world import World

from .speech import SIMULATED_NOW, context_of, voice_of

_BESIDE_TRACKED = (Intent.SHOW, Intent.CANCEL, Intent.AFFIRM)


class TextChannel:
    def __init__(self, world: World, split: Split) -> None:
        self.world = world
        self.split = split
        self.user_nlg = UserNLG(world)
        self.system_nlg = SystemNLG(world)
        self.searches = searches_of(world)
        self.nlu = NeuralNLU(world)

    def __call__(self, batch: Batch) -> None:
        """Replace what the tracker is about to hear by what the NLU makes of its wording."""
        rows = np.flatnonzero(~batch.over).tolist()
        if not rows:
            return
        codec = Codec(self.world)
        states = [self._state(codec, batch, row) for row in rows]
        for row, state in zip(rows, states, strict=True):
            turn = from_wire(self.world, codec.decode(batch.dialogues.heard[row]))
            context = context_of(self.world, batch, row, turn, state.domain)
            batch.texts[row] = self.user_nlg(turn, context, voice_of(batch, row, self.split))

        pairs = [(batch.texts[row], state) for row, state in zip(rows, states, strict=True)]
        room = batch.dialogues.heard.shape[1] - 1
        for row, state, understood in zip(rows, states, self._understand(pairs), strict=True):
            write_acts(batch.dialogues.heard[row], self._encode(codec, state, understood)[:room])

    def _understand(self, turns: list[tuple[str, DialogueState]]) -> list[list[Act]]:
        """A customer's name and address are read ahead of the NLU, and so a turn at a time."""
        if any(domain.contacts for domain in self.world.spec.domains.values()):
            return list(starmap(Hearing(self.world, self.nlu), turns))
        return self.nlu.batch(turns)

    def _state(self, codec: Codec, batch: Batch, row: int) -> DialogueState:
        """As much as the NLU reads: the domain, and what the agent last said."""
        now = batch.dialogues.now[row]
        reply = [
            decode(codec, act, from_row=True) for act in coded_acts(batch.dialogues.reply[row])
        ]
        return DialogueState(
            SIMULATED_NOW,
            turn=int(now["user_turns"]),
            domain=self.world.schema.domain_names[now["focus"]] if now["focus"] >= 0 else "",
            system_acts=reply,
            system_text=self.system_nlg(reply) if reply else "",
        )

    def _encode(self, codec: Codec, state: DialogueState, understood: list[Act]) -> list[Coded]:
        """The acts that the pipeline would track, and those that only the kernel answers here.

        A value that no table has is strange, since the batch outlives the codec.
        """
        turn = resolve(self.world, self.searches, state, understood)
        others = [act for act in turn.acts if act.intent in _BESIDE_TRACKED]
        acts = turn.acts if Intent.VERIFY in intents_of(turn.acts) else turn.tracked + others
        return [
            act if self.world.lexicon.has(act.value) else act._replace(value=STRANGE)
            for act in dict.fromkeys(encode_user(codec, acts))
        ]
