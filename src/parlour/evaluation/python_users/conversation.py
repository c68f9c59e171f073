"""One dialogue with a Python user, for an agent that is met through its replies."""

from parlour.sim.batch import Split, Stage
from parlour.sim.users import UserConfig
from parlour.world.codec import WireAct
from parlour.world.conversation import Conversation

from .seat import Seat, UserFactory


class PythonUserConversation(Conversation):
    """Its simulated user is the one that `users.users` names."""

    def meet_user(
        self, seed: int, number: int, users: UserConfig, split: Split = "test"
    ) -> list[WireAct]:
        user = UserFactory(self.world, seed, split, users)(number)
        self.batch.seed(seed, split, users, first=number)
        self.reset()
        self._seat = Seat(user, self.codec, self.batch, 0)
        return self.codec.decode(self.batch.dialogues.heard[0])

    def user_responds(self) -> list[WireAct]:
        self.batch.io.rewards[:] = 0
        if self._seat.respond(self.batch, 0):
            self.batch.run(Stage.TRACK)
            self.batch.run(Stage.VERDICT)
        return self.codec.decode(self.batch.dialogues.heard[0])
