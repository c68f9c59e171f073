"""Prepare a run: fix its settings and lexicon, and copy in the stages that earlier runs give."""

import math
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from parlour.corpora.dataset import Dataset, Facts
from parlour.errors import InputError
from parlour.learn.recipe import NewRun
from parlour.nets.images import BOX_FEATURES
from parlour.runs.folder import LEXICON, MET, Run
from parlour.runs.tensors import read_tensors, write_tensors

from .corpus import games_at, prepared
from .models.encoders import LSTM, sentence_vectors
from .models.words import vocabulary_of
from .players import WITNESS, Players
from .recipe import STAGES, GuessWhat


def prepare(recipe: GuessWhat) -> NewRun:
    """Read the games and the earlier runs, and check that the stages fit together."""
    lenders = _lenders(recipe)
    recipe = _with_settings_of(lenders, recipe)
    _require_whole(recipe, {*recipe.stages, *lenders})
    dataset = prepared(recipe, recipe.data)
    dataset.require_splits(recipe.data, "images")
    lexicon, games = _lexicon_of(dataset, lenders)
    recipe = _with_steps_for(games, len(dataset.train), recipe)
    met = [dataset.index["group"][rows] for rows in (dataset.train, dataset.validation)]
    met += [read_tensors(lender.run.folder / MET)[0]["marks"] for lender in lenders.values()]

    def write_files(folder: Path) -> None:
        write_tensors(folder / LEXICON, {}, lexicon)
        write_tensors(folder / MET, {"marks": np.unique(np.concatenate(met))})
        for part, lender in lenders.items():
            shutil.copytree(lender.run.stage(part).folder, folder / part)

    notes = list(dataset.facts["notes"])
    if lexicon["seen"] == "boxes":
        notes.append("The image is a summary of the scene's boxes")
    return NewRun(recipe, write_files, {"data_digest": dataset.facts["digest"]}, notes)


def _lenders(recipe: GuessWhat) -> dict[str, Players]:
    """For each stage that is not to be trained, the first earlier run that has it."""
    earlier = [Players(Run(folder)) for folder in recipe.start]
    for other in earlier[1:]:
        for key, what in (("words", "vocabularies"), ("kinds", "categories")):
            if list(other.lexicon.facts[key]) != list(earlier[0].lexicon.facts[key]):
                pair = f"{earlier[0].run.folder} and {other.run.folder}"
                raise InputError(f"{pair} have different {what}; train both on the same data")
    lenders: dict[str, Players] = {}
    for stage in STAGES:
        lender = next((players for players in earlier if players.has(stage)), None)
        if lender and stage not in recipe.stages:
            lenders[stage] = lender
    if lenders.get("reinforce") is not lenders.get("questioner"):
        lenders.pop("reinforce", None)  # it was tuned from another questioner
    if "oracle" in lenders and lenders["oracle"].has(WITNESS):
        lenders[WITNESS] = lenders["oracle"]
    return lenders


def _with_settings_of(lenders: dict[str, Players], recipe: GuessWhat) -> GuessWhat:
    changes: dict[str, Any] = {s: lenders[s].settings(s) for s in STAGES if s in lenders}
    seeing = [p.recipe for stage, p in lenders.items() if stage in p.recipe.seeing_image()]
    sights = {(other.features, other.model) for other in seeing}
    if len(sights) > 1:
        raise InputError(f"the runs of --start see different images: {sorted(sights)}")
    for other in (p for stage, p in lenders.items() if stage in p.recipe.seeing_image()):
        changes |= {"features": other.lexicon.facts["seen"], "model": other.recipe.model}
    recipe = replace(recipe, **changes, data=tuple(path.resolve() for path in recipe.data))
    if recipe.guesser.architecture == "lstm":  # which reads words, not sentences
        recipe = replace(recipe, guesser=replace(recipe.guesser, encoder=LSTM))
    if recipe.features == "none" and recipe.questioner.sees == "image":
        recipe = replace(recipe, questioner=replace(recipe.questioner, sees="nothing"))
    return recipe


def _require_whole(recipe: GuessWhat, parts: set[str]) -> None:
    for stage in recipe.stages:
        if missing := [part for part in recipe.needs(stage) if part not in parts]:
            cure = "add it to --stages, or give --start a run that has it"
            raise InputError(f"the stage {stage} needs the {missing[0]}; {cure}")
    if recipe.features == "none" and (seeing := recipe.seeing_image()):
        raise InputError(f"the {min(seeing)} sees the image, so --features cannot be none")
    if recipe.features == "boxes" and "crop" in recipe.oracle.inputs:
        raise InputError("the oracle sees crops, which need --features photos")
    for encoder in {getattr(recipe, p).encoder for p in parts & {"oracle", "guesser"}} - {LSTM}:
        sentence_vectors(encoder)  # better to miss it before there is a run


def _lexicon_of(dataset: Dataset, lenders: dict[str, Players]) -> tuple[Facts, int]:
    """And the number of games to learn from."""
    questions = list[str]()
    kinds = dict[str, str]()
    count = 0
    for row in dataset.train:
        games = games_at(dataset, row)
        questions += [question for game in games for question, _ in game.turns]
        kinds |= {box.category.lower(): box.kind.lower() for box in games[0].objects}
        count += sum(game.status == "success" and bool(game.turns) for game in games)
    if not count:
        raise InputError("no training game was a success, and only those are learnt from")
    lent = next((players.lexicon.facts for players in lenders.values()), None)
    facts = dict(lent or {"words": vocabulary_of(questions), "kinds": dict(sorted(kinds.items()))})
    sizes = {"photos": dataset.facts.get("features"), "boxes": BOX_FEATURES * len(facts["kinds"])}
    facts |= {"seen": dataset.facts["seen"], "image_size": sizes.get(dataset.facts["seen"], 0)}
    return facts | {"players": dataset.facts["players"]}, count


def _with_steps_for(games: int, scenes: int, recipe: GuessWhat) -> GuessWhat:
    changes: dict[str, Any] = {}
    for stage in recipe.stages:
        if (s := getattr(recipe, stage)).epochs:
            limit = math.ceil(s.epochs * (scenes if stage == "reinforce" else games) / s.batch)
            changes[stage] = s.scaled_to(min(s.steps, limit))
    return replace(recipe, **changes)
