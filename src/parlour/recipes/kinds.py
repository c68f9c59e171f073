"""The registry: what kind of thing a name or folder is, and what can be done with it.

A new recipe is listed in the kind that it belongs to, and a new kind in `KINDS`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from os import PathLike, fspath
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from parlour.errors import InputError
from parlour.learn.recipe import Recipe, Result
from parlour.runs.folder import Run
from parlour.runs.report import Section
from parlour.tasks.caption.recipe import Caption
from parlour.tasks.chat.recipe import HUB, Chat
from parlour.tasks.concierge.recipe import POLICY_RECIPES, TextExpert
from parlour.tasks.guesswhat.recipe import GuessWhat
from parlour.tasks.nlu.reader.recipe import ReplyReading
from parlour.tasks.nlu.recipe import Understanding
from parlour.tasks.parse.recipe import Parse
from parlour.tasks.speech.recipe import Speech

from . import models
from .keywords import on_device

if TYPE_CHECKING:
    from parlour.agent.pipeline import Agent

Source = str | PathLike[str]
Use = Literal["load", "eval", "predict", "talk", "serve"]


@dataclass(frozen=True)
class Kind:
    """Runs that are opened and scored in the same way."""

    description: str
    recipes: tuple[type[Recipe], ...]  # that train it
    uses: tuple[Use, ...]
    interface: Literal["dialogue", "sequences", "game"]  # picks the commands' flags, and the page
    load: Callable[..., Any]
    evaluate: Callable[..., dict[str, Any]]
    summarise: Callable[[Run, Result], list[Section]] = models.summarise_samples  # once trained


AGENT = Kind(
    "a conversational agent",  # a table, a world and a built-in policy are such agents too
    POLICY_RECIPES,
    uses=("load", "eval", "talk", "serve"),
    interface="dialogue",
    load=models.load_agent,
    evaluate=models.evaluate_agent,
    summarise=models.summarise_policy,
)
EXPERT = Kind(
    "an expert",
    (TextExpert,),
    uses=("eval",),
    interface="dialogue",
    load=models.load_agent,
    evaluate=models.evaluate_expert,
    summarise=models.summarise_expert,
)
SEQUENCE_RECIPES = (Caption, Parse, Speech)
SEQUENCE_MODEL = Kind(
    "a sequence model",
    SEQUENCE_RECIPES,
    uses=("load", "eval", "predict", "serve"),
    interface="sequences",
    load=models.load_generator,
    evaluate=models.evaluate_generator,
)
CHAT_MODEL = replace(
    SEQUENCE_MODEL, description="a chat model", recipes=(Chat,), uses=(*SEQUENCE_MODEL.uses, "talk")
)
GAME = Kind(
    "a GuessWhat?! run",
    (GuessWhat,),
    uses=("load", "eval", "talk", "serve"),
    interface="game",
    load=models.load_game,
    evaluate=models.evaluate_game,
)
NLU = replace(
    AGENT,
    description="an NLU, which an agent takes as --nlu",
    recipes=(Understanding,),
    uses=(),
    summarise=models.summarise_samples,
)
READER = replace(NLU, description="a reader of agents' replies", recipes=(ReplyReading,))
KINDS = (AGENT, NLU, READER, EXPERT, SEQUENCE_MODEL, CHAT_MODEL, GAME)
RECIPES = {recipe.name: recipe for kind in KINDS for recipe in kind.recipes}


def recipe_of(run: Run) -> Any:
    """A run's stored settings, as its recipe."""
    return run.recipe(*RECIPES.values())


def recipe_named(source: Source) -> str | None:
    """The recipe that a folder's config names, or None if it is not a run."""
    if not isfile(Path(source, "config.json")):  # noqa: PTH113  (a prompt is too long for pathlib)
        return None
    return str(Run(Path(source)).config.get("recipe"))


def kind_of(source: Source, use: Use | None = None) -> Kind:
    """What `source` is. Given a use, a source that is no good for it is refused."""
    name = fspath(source)
    recipe = Chat if name.startswith(HUB) else RECIPES.get(recipe_named(name) or "")
    kind = next((kind for kind in KINDS if recipe in kind.recipes), AGENT)
    if use and use not in kind.uses:
        able = [recipe.name for other in KINDS if use in other.uses for recipe in other.recipes]
        own = recipe.name if recipe else Run(Path(name)).config.get("recipe")  # or why it is no run
        cause = f"{use} needs a run of {', '.join(able)}, not of {own!r}"
        raise InputError(f"{name} is {kind.description}; {cause}")
    return kind


def source_among(arguments: Sequence[str]) -> str | None:
    """The run or hub model that a command is about, found before its flags can be parsed."""
    if arguments and not arguments[0].startswith("-"):
        return arguments[0]
    for before, word in pairwise(arguments):
        if before != "--nlu" and (word.startswith(HUB) or recipe_named(word)):
            return word
    return None


def kind_among(arguments: Sequence[str], use: Use) -> Kind:
    """The kind that a command is about, on which its flags depend."""
    source = source_among(arguments)
    has_world = any(word.partition("=")[0] == "--world" for word in arguments)
    if source is None or (use == "eval" and _is_given_tools(source, has_world)):
        return AGENT
    return kind_of(source, use)


def load(source: Source, **options: Any) -> "Agent | Any":
    """An agent that can `start` a dialogue; or a game's players, or a model that can `predict`."""
    return kind_of(source, "load").load(fspath(source), **options)


def evaluate(source: Source | Callable[..., Any], **settings: Any) -> dict[str, Any]:
    """Return what `parlour eval SOURCE --json` prints. The keywords are that command's flags.

    The source may also be a policy: a function of state and mask that returns an action.
    """
    if callable(source):
        return AGENT.evaluate(source, **settings)
    name = fspath(source)
    kind = AGENT if _is_given_tools(name, "world" in settings) else kind_of(name, "eval")
    with on_device(settings.pop("device", None)):
        return kind.evaluate(name, **settings)


def _is_given_tools(source: str, has_world: bool) -> bool:
    """In a world, a Hugging Face model is scored as an agent, not on a corpus of replies."""
    return has_world and source.startswith(HUB)
