"""One dialogue whose turns come from outside, as strings: a batch of one."""

from parlour.sim.batch import MAX_ACTS, Batch, Split, Stage
from parlour.sim.kernel.judge import REASONS, SUCCESS, UNANSWERED
from parlour.sim.users import UserConfig

from .codec import Codec, Coded, WireAct, WireTurn, write_acts
from .goal_codec import Goal, read_goal, write_goal
from .world import World


class Conversation:
    """Either side may be simulated or supplied, and each side's step is a call of its own."""

    def __init__(self, world: World, state_size: int = 0, seed: int = 0) -> None:
        self.world = world
        self.batch = Batch(world.compiled, 1, state_size, room=MAX_ACTS)
        self.batch.seed(seed, "test", UserConfig())
        self.reset()

    def reset(self) -> None:
        """Begin with no goal and no simulated user."""
        self.codec = Codec(self.world)
        self.batch.over[:] = True
        self.batch.run(Stage.WIPE | Stage.OBSERVE)

    def meet_user(
        self, seed: int, number: int, users: UserConfig, split: Split = "test"
    ) -> list[WireAct]:
        """Begin dialogue `number` of a seed, and return the simulated user's first turn."""
        self.codec = Codec(self.world)
        self.batch.seed(seed, split, users, first=number)
        self.batch.run(Stage.WIPE | Stage.OPEN)
        return self.codec.decode(self.batch.dialogues.heard[0])

    def user_responds(self) -> list[WireAct]:
        """The simulated user's next turn, after noise. The tracker has yet to hear it."""
        self.batch.run(Stage.RESPOND)
        return self.codec.decode(self.batch.dialogues.heard[0])

    def hear(self, heard: WireTurn, said: WireTurn | None = None) -> None:
        """Track the user's turn; `said` is what was meant, where that is known to differ."""
        if said is not None:
            write_acts(self.batch.dialogues.said[0], self.codec.encode_user(said))
        self.hear_coded(self.codec.encode_user(heard))

    def hear_coded(self, heard: list[Coded]) -> None:
        write_acts(self.batch.dialogues.heard[0], heard)
        self.batch.run(Stage.TRACK | Stage.OBSERVE)

    def reply(self, turn: WireTurn) -> None:
        """Say these acts as the agent."""
        write_acts(self.batch.dialogues.reply[0], self.codec.encode_system(turn, self.focus))
        self.batch.run(Stage.DELIVER)

    def abandon(self) -> None:
        """End the dialogue as a failure in every domain of its goal."""
        now = self.batch.dialogues.now
        topics = self.batch.dialogues.topics
        self.batch.run(Stage.VERDICT)
        topics["failure"][topics["wanted"]] = UNANSWERED
        now["failure"] = UNANSWERED
        now["failed_in"] = topics["goal"][0, 0]

    @property
    def over(self) -> bool:
        return bool(self.batch.over[0])

    @property
    def focus(self) -> int:
        """The domain last spoken of; negative if there is none yet."""
        return int(self.batch.dialogues.now["focus"][0])

    @property
    def goal(self) -> Goal:
        return read_goal(self.codec, self.batch.dialogues, 0)

    def judge(self, goal: Goal) -> dict[str, object]:
        """End the dialogue and judge it against a goal from outside."""
        write_goal(self.codec, self.batch.dialogues, 0, goal)
        self.batch.run(Stage.VERDICT)
        return verdict(self.world, self.batch, 0)


def verdict(world: World, batch: Batch, i: int) -> dict[str, object]:
    """Of a finished dialogue: whether it succeeded and, if not, why and in which domain."""
    now = batch.dialogues.now[i]
    if now["failure"] == SUCCESS:
        return {"success": True, "reason": None, "domain": None}
    domain = world.schema.domain_names[now["failed_in"]]
    return {"success": False, "reason": REASONS[now["failure"]], "domain": domain}
