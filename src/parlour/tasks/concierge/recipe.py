"""What `train` can be told, and the defaults of each recipe."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from parlour.errors import InputError, require_within
from parlour.learn.recipe import Preset, Recipe
from parlour.learn.settings import Descent, Imitation, Learning, PolicyGradient, QLearning
from parlour.sim.users import UserConfig
from parlour.world.spec import MAX_ROWS

from . import budgets

PRACTISED_ROWS = 50_000


@dataclass(frozen=True)
class PolicyRecipe(Recipe):
    trainer = "parlour.tasks.concierge.train:train"

    varied: float = 0.3
    """Share of training dialogues whose user has random habits. Scores use the habits given."""
    validations: int = 25
    """How many times the agent is scored to pick the best checkpoint; more often early on."""
    validation_dialogues: int = 2_000
    """Dialogues in each of those scores."""
    test_dialogues: int = 5_000
    """Dialogues in the final score."""
    most_rows: int = MAX_ROWS
    """A longer table is practised on as a sample of this many. The final score uses all."""
    learning: Learning = Learning()
    users: UserConfig = UserConfig()

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 0, 1, "varied")
        require_within(
            self, 1, 10**7, "validations", "validation_dialogues", "test_dialogues", "most_rows"
        )


@dataclass(frozen=True)
class Dqn(PolicyRecipe):
    """Deep Q-learning from the reward alone."""

    learning: QLearning = budgets.DQN

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.learning.demonstrations:
            raise InputError("--demonstrations must be 0 for dqn; use dqfd")


@dataclass(frozen=True)
class Dqfd(PolicyRecipe):
    """Deep Q-learning from demonstrations."""

    expert: str = "rule"
    """Who demonstrates: rule, confirm (default under --noise or --text), random, or a run."""
    rofl: bool = False
    """Fine-tune a no-label expert on its own rewarded dialogues while it demonstrates."""
    rofl_times: int = 4
    """How many times, evenly spaced."""
    rofl_pairs: int = 1_024
    """The most examples in each."""
    learning: QLearning = budgets.DQFD

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 10**6, "rofl_times", "rofl_pairs")
        if not self.learning.demonstrations:
            raise InputError("--demonstrations must be more than 0 for dqfd; use dqn")


@dataclass(frozen=True)
class Ppo(PolicyRecipe):
    """Proximal policy optimisation from the reward alone."""

    learning: PolicyGradient = PolicyGradient()


@dataclass(frozen=True)
class Mle(PolicyRecipe):
    """Imitation of an expert or of a corpus."""

    expert: str = "rule"
    """Whom to imitate: rule, confirm (default under --noise or --text), random, or a run."""
    data: tuple[Path, ...] = ()
    """Imitate this corpus instead; its acts must be the world's."""
    learning: Imitation = Imitation()


@dataclass(frozen=True)
class TextExpert(Recipe):
    """Learn from a corpus which reply suits an utterance."""

    trainer = PolicyRecipe.trainer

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


KINDS = {"dqfd": Dqfd, "dqn": Dqn, "ppo": Ppo, "mle": Mle, "expert": TextExpert}
RECIPES = {name: f"{__name__}:{kind.__name__}" for name, kind in KINDS.items()}
GOOD_EXPERTS = ("rule", "confirm")


def defaults(
    name: str,
    preset: Preset,
    steps: int | None,
    expert: str | None,
    noise: float,
    text: bool = False,
) -> PolicyRecipe | TextExpert:
    """A recipe's defaults, which depend on these few settings."""
    recipe: Any = KINDS[name]()
    if preset == "paper":
        recipe = _as_in_the_source(recipe)
    elif isinstance(recipe, Dqfd) and expert not in (None, *GOOD_EXPERTS):
        recipe = replace(recipe, learning=budgets.WEAK_DQFD)
    elif isinstance(recipe, Dqfd | Dqn | Ppo) and noise > 0:
        recipe = replace(recipe, learning=budgets.for_noise(recipe.learning))
    if isinstance(recipe, Dqfd | Mle) and (noise > 0 or text) and not preset:
        recipe = replace(recipe, expert="confirm")
    if isinstance(recipe, PolicyRecipe):  # a stored run that does not say has practised on all
        recipe = replace(recipe, most_rows=PRACTISED_ROWS)
    if text and isinstance(recipe, PolicyRecipe):  # each turn costs a hundred times as much
        few = {"validations": 8, "validation_dialogues": 500, "test_dialogues": 2_000}
        recipe = replace(recipe, **few)  # type: ignore[arg-type]
    return recipe if steps is None else _scaled(recipe, steps)


def _scaled(recipe: Any, steps: int) -> Any:
    return replace(recipe, learning=recipe.learning.scaled_to(steps))


def _as_in_the_source(recipe: Any) -> Any:
    if isinstance(recipe, TextExpert):
        learning = Descent(steps=200, batch=32, learning_rate=3e-5, l2=0.0)
        model = "FacebookAI/roberta-base"
        return replace(recipe, model=model, reading="together", tokens=80, learning=learning)
    learning = replace(recipe.learning, head="flat", hidden=(100,))
    q_learning = {Dqfd: budgets.PAPER_DQFD, Dqn: budgets.PAPER_DQN}
    return replace(recipe, varied=0.0, learning=q_learning.get(type(recipe), learning))
