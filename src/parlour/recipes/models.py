"""How each kind of run is opened, scored and summarised. Torch loads only when one is."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from tyro.conf import arg

from parlour.decode.settings import Decoding
from parlour.errors import InputError, require_within
from parlour.learn.recipe import Result
from parlour.learn.sequences.recipe import SequenceRecipe
from parlour.runs.folder import Run
from parlour.runs.measures import summarise
from parlour.runs.report import Section
from parlour.tasks.chat.recipe import HUB, HUB_DECODING
from parlour.tasks.concierge.recipe import POLICY_RECIPES
from parlour.tasks.guesswhat.recipe import DecoderName

from .keywords import with_keywords

if TYPE_CHECKING:
    from parlour.learn.sequences.generator import Scored
    from parlour.tasks.guesswhat.evaluate import GameEvaluator
    from parlour.tasks.guesswhat.live import GameAgent


def load_agent(source: str, **options: Any) -> Any:
    """A table, a world, a built-in policy or a policy's run."""
    from parlour.tasks.concierge import loading

    return loading.load_agent(source, **options)


def evaluate_agent(source: str, **settings: Any) -> dict[str, Any]:
    """Play an agent against the simulated users."""
    from parlour.tasks.concierge import scoring

    return scoring.evaluate_agent(source, **settings)


def summarise_policy(run: Run, result: Result) -> list[Section]:
    """Its scores, a sample dialogue, and its expert's scores if it had one."""
    from parlour.agent.masks import guarded
    from parlour.evaluation import summary
    from parlour.tasks.concierge.trained import open_policy

    recipe = run.recipe(*POLICY_RECIPES)
    world, policy = open_policy(run, None, recipe.most_rows)
    if recipe.guardrails:
        policy = guarded(world, policy)
    sections = summary.summarise(world, policy, result["eval"])
    if "expert" in result:
        sections.append(summary.expert_section(result["expert"]))
    return sections


@dataclass(frozen=True)
class ExpertScoring:
    """How an expert's classifier is scored: on its own corpus, unless another is given."""

    data: tuple[Path, ...] = ()


def evaluate_expert(source: str, **settings: Any) -> dict[str, Any]:
    """In a world, an expert plays as a policy. Without one it is scored as a classifier."""
    if settings.get("world"):
        return evaluate_agent(source, **settings)
    from parlour.tasks.concierge.experts import classifier

    return classifier.evaluate(Run(Path(source)), with_keywords(ExpertScoring(), settings).data)


def summarise_expert(run: Run, result: Result) -> list[Section]:
    """Its scores as a classifier."""
    from parlour.evaluation.summary import summarise_classifier

    return summarise_classifier(result["eval"])


def summarise_samples(run: Run, result: Result) -> list[Section]:
    """The scores of any model that names its measure, and its first few outputs."""
    return summarise(result["eval"], result.get("samples", [])[:3])


@dataclass(frozen=True, kw_only=True)
class SequenceScoring:
    """How a model that writes sequences is scored."""

    data: tuple[Path, ...] = ()
    """Another corpus: its test split if it names one, else all that the run has not met."""
    examples: Annotated[int | None, arg(aliases=["-n"])] = None
    """The most to score; as many as in the run's own score if left out."""
    seed: int = 0
    """Seeds the decoders that sample."""
    decoding: Decoding = Decoding()

    def __post_init__(self) -> None:
        require_within(self, 0, 2**63 - 1, "seed")
        if self.examples is not None:
            require_within(self, 1, 10**6, "examples")


def decoding_of(source: str) -> Decoding:
    """A model's own way of decoding, which flags and keywords then change."""
    return HUB_DECODING if source.startswith(HUB) else _sequence_recipe(source).decoding


def load_generator(source: str, **options: Any) -> Any:
    """A sequence recipe's run, or hf:NAME for a Hugging Face causal model."""
    _refuse(source, options)
    if source.startswith(HUB):
        from parlour.tasks.chat.hub import HubTalker

        return HubTalker(source.removeprefix(HUB))
    from parlour.learn.sequences.task import SequenceTask

    return SequenceTask.open(Run(Path(source)), _sequence_recipe(source))


def score_generator(source: str, scoring: SequenceScoring) -> "Scored":
    """The scores and the outputs, on examples that the model has not met."""
    from parlour.learn.sequences.scoring import evaluate

    model = load_generator(source)
    asked = (scoring.data, scoring.examples, scoring.decoding, scoring.seed)
    if source.startswith(HUB):
        return model.evaluate(*asked)
    return evaluate(Run(Path(source)), model, *asked)


def evaluate_generator(source: str, **settings: Any) -> dict[str, Any]:
    """The scores of `score_generator`, given keywords."""
    defaults = SequenceScoring(decoding=decoding_of(source))
    return score_generator(source, with_keywords(defaults, settings, {"n": "examples"})).scores


@dataclass(frozen=True, kw_only=True)
class GameScoring:
    """How a GuessWhat?! run is scored. What is left out is as the run has it."""

    data: tuple[Path, ...] = ()
    """Other games or COCO boxes. Human games also score the oracle and the guesser."""
    games: Annotated[int | None, arg(aliases=["-n"])] = None
    """The most to play."""
    decoder: DecoderName | None = None
    """How each question is searched for."""
    beam: int | None = None
    """Hypotheses that beam search keeps."""
    questions: int | None = None
    """The most questions in a game."""
    seed: int = 0
    """Seeds sampling, and the new objects."""

    def __post_init__(self) -> None:
        require_within(self, 0, 2**63 - 1, "seed")
        if self.games is not None:
            require_within(self, 1, 10**6, "games")


def load_game(source: str, **options: Any) -> "GameAgent":
    """The players of a GuessWhat?! run, ready for a live game."""
    from parlour.tasks.guesswhat.live import GameAgent

    _refuse(source, options)
    return GameAgent(Run(Path(source)))


def game_evaluator(source: str, scoring: GameScoring) -> "GameEvaluator":
    """The run's players, in scenes that they have never met."""
    from parlour.tasks.guesswhat.evaluate import GameEvaluator
    from parlour.tasks.guesswhat.players import Players

    players = Players(Run(Path(source)))
    asked: dict[str, Any] = {
        "decoder": scoring.decoder,
        "beam": scoring.beam,
        "questions": scoring.questions,
        "test_games": scoring.games,
    }
    given = {name: value for name, value in asked.items() if value is not None}
    players.recipe = replace(players.recipe, **given)
    return GameEvaluator(players, scoring.data, scoring.seed)


def evaluate_game(source: str, **settings: Any) -> dict[str, Any]:
    """The scores of `game_evaluator`, given keywords."""
    return game_evaluator(source, with_keywords(GameScoring(), settings, {"n": "games"})).score()


def _sequence_recipe(source: str) -> SequenceRecipe:
    from .kinds import recipe_of  # the registry imports this module

    return recipe_of(Run(Path(source)))


def _refuse(source: str, options: dict[str, Any]) -> None:
    if options:
        raise InputError(f"{min(options)}= is for tables and their agents, and {source} is not one")
