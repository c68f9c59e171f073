"""What `train` can be told, and the defaults of each recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from parlour.errors import InputError, require_within
from parlour.learn.recipe import Callback, KeyFlags, NewRun, Recipe, Result
from parlour.learn.settings import Descent, Imitation, Learning, PolicyGradient, QLearning
from parlour.runs.folder import Run
from parlour.sim.users import COOPERATIVE, REALISTIC, UserConfig
from parlour.world.spec import MAX_ROWS

from . import budgets

TRAINING_ROWS = 50_000
LONG_RUN = 1_000_000  # frames; a shorter run has too few for large batches
GOOD_EXPERTS = ("rule", "confirm")
CONTROL = "random-candid"  # chooses by chance among the actions that a text expert chooses among


@dataclass(frozen=True)
class PolicyRecipe(Recipe):
    """What the recipes that train a dialogue policy share."""

    takes_world = True
    former_defaults: ClassVar[Mapping[str, Any]] = {
        "guardrails": False,
        "most_rows": MAX_ROWS,
        "actions": "acts",
        "users": {"users": COOPERATIVE, "off_topic_cost": 0.0},
    }

    actions: Literal["moves", "acts"] = "moves"
    """Play moves, or the world's table of acts, as is the default with cooperative users."""
    guardrails: bool = True
    """Score the policy as it is served, under guardrails. Moves are also learnt under them."""
    varied: float = 0.3
    """Share of training dialogues whose user is drawn at random. Scores use the users given."""
    validations: int = 25
    """How many times the agent is scored to pick the best checkpoint; more often early on."""
    validation_dialogues: int = 2_000
    """Dialogues in each of those scores."""
    test_dialogues: int = 5_000
    """Dialogues in the final score."""
    most_rows: int = TRAINING_ROWS
    """A longer table is trained on as a sample of this many. The final score uses all."""
    learning: Learning = Learning()
    users: UserConfig = UserConfig()

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 0, 1, "varied")
        require_within(
            self, 1, 10**7, "validations", "validation_dialogues", "test_dialogues", "most_rows"
        )

    @classmethod
    def defaults(cls, flags: KeyFlags) -> Self:
        recipe = cls()
        is_taught_acts = flags.data or (flags.expert and plays_only_acts(flags.expert))
        if flags.preset or flags.users != REALISTIC or is_taught_acts:
            recipe = replace(recipe, actions="acts", users=UserConfig(users=COOPERATIVE))
        recipe = recipe.as_in_the_paper() if flags.preset else recipe.suited_to(flags)
        if flags.text:  # each turn costs milliseconds, not a microsecond
            recipe = replace(recipe, validations=5, validation_dialogues=200, test_dialogues=1_000)
        if flags.steps is None:
            return recipe
        return replace(recipe, learning=recipe.learning.scaled_to(flags.steps))

    def as_in_the_paper(self) -> Self:
        """The settings of `--preset paper`."""
        learning = replace(self.learning, head="flat", hidden=(100,))
        return replace(self, guardrails=False, varied=0.0, learning=learning)

    def suited_to(self, flags: KeyFlags) -> Self:
        """The budget and the expert that suit these users."""
        if flags.text:
            return replace(self, learning=budgets.for_text(self.learning))
        if self.actions == "moves" and (flags.steps or LONG_RUN) >= LONG_RUN:
            learning = budgets.for_moves(self.learning)
            return replace(self, learning=learning, validation_dialogues=10_000)
        if flags.noise > 0:
            return replace(self, learning=budgets.for_noise(self.learning))
        return self

    def prepare(self, world: Path | None) -> NewRun:
        from .train import prepare

        return prepare(self, world)

    def train(self, run: Run, callback: Callback) -> Result:
        from .train import PolicyTask

        return PolicyTask(run, self, callback).train()


@dataclass(frozen=True)
class Dqn(PolicyRecipe):
    """Deep Q-learning from the reward alone."""

    name = "dqn"

    learning: QLearning = budgets.DQN

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.learning.demonstrations:
            raise InputError("--demonstrations must be 0 for dqn; use dqfd")

    def as_in_the_paper(self) -> Self:
        return replace(super().as_in_the_paper(), learning=budgets.PAPER_DQN)


@dataclass(frozen=True)
class Dqfd(PolicyRecipe):
    """Deep Q-learning from demonstrations."""

    name = "dqfd"

    expert: str = "rule"
    """Who demonstrates: rule, confirm (default under --noise or --text), random, or a run."""
    rofl: bool = False
    """Fine-tune a no-label expert on its own rewarded dialogues while it demonstrates."""
    rofl_times: int = 4
    """How many times, evenly spaced."""
    rofl_pairs: int = 1_024
    """The most examples in each."""
    keep_expert: bool = False
    """Save the expert as RoFL left it, as a run of its own in this run's folder `expert`."""
    learning: QLearning = budgets.DQFD

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 10**6, "rofl_times", "rofl_pairs")
        if self.keep_expert and not self.rofl:
            raise InputError("--keep-expert needs --rofl, as nothing else changes an expert")
        if not self.learning.demonstrations:
            raise InputError("--demonstrations must be more than 0 for dqfd; use dqn")

    def as_in_the_paper(self) -> Self:
        return replace(super().as_in_the_paper(), learning=budgets.PAPER_DQFD)

    def suited_to(self, flags: KeyFlags) -> Self:
        if flags.expert not in (None, *GOOD_EXPERTS):
            weak = replace(self, learning=budgets.WEAK_DQFD)
            return PolicyRecipe.suited_to(weak, replace(flags, noise=0.0))
        return replace(super().suited_to(flags), expert=_expert_for(flags))


@dataclass(frozen=True)
class Ppo(PolicyRecipe):
    """Proximal policy optimisation from the reward alone."""

    name = "ppo"

    learning: PolicyGradient = PolicyGradient()


@dataclass(frozen=True)
class Mle(PolicyRecipe):
    """Imitation of an expert or of a corpus."""

    name = "mle"

    expert: str = "rule"
    """Whom to imitate: rule, confirm (default under --noise or --text), random, or a run."""
    data: tuple[Path, ...] = ()
    """Imitate this corpus instead; its acts must be the world's."""
    learning: Imitation = Imitation()

    def suited_to(self, flags: KeyFlags) -> Self:
        learning = budgets.for_text(self.learning) if flags.text else self.learning
        return replace(self, expert=_expert_for(flags), learning=learning)


@dataclass(frozen=True)
class TextExpert(Recipe):
    """Learn from a corpus which reply suits an utterance."""

    name = "expert"
    takes_world = True  # and needs none, but a study gives its world to every run

    data: tuple[Path, ...] = ()
    """The corpus, as downloaded."""
    labels: Literal["none", "reduced"] = "none"
    """Reduced labels say only whether the reply informs, requests or does something else."""
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    """A pretrained encoder, by hub name or folder."""
    reading: Literal["apart", "together"] = "apart"
    """Encode utterance and reply apart, or as one pair."""
    tokens: int = 48
    """Longer texts are cut."""
    test_pairs: int = 2_000
    """The most true pairs in the score; each comes with a false one."""
    checkpoint_seconds: float = 60.0
    threads: int = 2
    learning: Descent = Descent(steps=200, batch=64, learning_rate=1e-4, l2=0.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 8, 512, "tokens")
        require_within(self, 1, 10**7, "test_pairs")

    @classmethod
    def defaults(cls, flags: KeyFlags) -> Self:
        recipe = cls()
        if flags.preset:
            learning = Descent(steps=200, batch=32, learning_rate=3e-5, l2=0.0)
            model = "FacebookAI/roberta-base"
            recipe = cls(model=model, reading="together", tokens=80, learning=learning)
        if flags.steps is None:
            return recipe
        return replace(recipe, learning=recipe.learning.scaled_to(flags.steps))

    def prepare(self, world: Path | None) -> NewRun:
        from .experts.classifier import prepare

        return prepare(self)

    def train(self, run: Run, callback: Callback) -> Result:
        from .experts.classifier import train

        return train(run, self, callback)


POLICY_RECIPES = (Dqfd, Dqn, Ppo, Mle)


def plays_only_acts(name: str) -> bool:
    """Whether this built-in policy or run plays the table of acts, whoever its users are."""
    from parlour.agent.policies import BUILT_IN  # it loads the simulator, which --help does without

    if name in BUILT_IN:
        return BUILT_IN[name].plays_moves is False
    if not Path(name, "config.json").is_file():
        return False
    recipe = Run(Path(name)).recipe(*POLICY_RECIPES, TextExpert)
    return isinstance(recipe, PolicyRecipe) and recipe.actions == "acts"


def _expert_for(flags: KeyFlags) -> str:
    """Where the user may be misheard, it is the expert that confirms."""
    return "confirm" if flags.noise > 0 or flags.text else "rule"
