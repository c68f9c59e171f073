"""A simulated user's turn in words. The wording follows from the dialogue's seed and the turn."""

from dataclasses import replace
from datetime import datetime

from parlour.dialogue.acts import Act, Intent, intents_of
from parlour.nlg.user.turns import UserContext, UserNLG
from parlour.nlg.user.wordings import Voice
from parlour.sim.batch import Batch, Split
from parlour.sim.kernel import acts as kernel
from parlour.world.codec import coded_acts
from parlour.world.world import World

# The clock of every simulated dialogue, so that a score does not depend on the day it is taken.
# At midnight, no time of that day has passed.
SIMULATED_NOW = datetime(2027, 1, 4)


def voice_of(batch: Batch, row: int, split: Split) -> Voice:
    """Test dialogues keep to the held-out wordings."""
    now = batch.dialogues.now[row]
    return Voice(int(now["key"]) + int(now["turns"]), held_out=split == "test")


def context_of(world: World, batch: Batch, row: int, turn: list[Act], domain: str) -> UserContext:
    """What the user of this row can take as read, having last spoken of `domain`."""
    schema = world.schema
    reply = coded_acts(batch.dialogues.reply[row])
    asked = [act.slot for act in reply if act.intent == kernel.REQUEST and act.slot >= 0]
    is_booked = batch.dialogues.topics["booked"][row]
    domains = [schema.domain_names.index(act.domain) for act in turn if act.domain]
    return UserContext(
        domain,
        asked=tuple(schema.fields[slot].name for slot in asked),
        has_booking=bool(is_booked[domains].any()),
    )


def worded(nlg: UserNLG, turn: list[Act], context: UserContext, voice: Voice | None = None) -> str:
    """To give up is to say goodbye, in other words."""
    if Intent.GIVE_UP in intents_of(turn):
        turn = [Act(Intent.BYE)]
        context = replace(context, gives_up=True)
    return nlg(turn, context, voice or Voice())


def last_domain(turn: list[Act], before: str) -> str:
    """The domain last spoken of, once this turn has been said."""
    return next((act.domain for act in reversed(turn) if act.domain), before)
