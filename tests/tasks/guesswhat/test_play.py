from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch

from parlour.decode.choosing import OneStream
from parlour.decode.settings import Decoding
from parlour.runs.folder import Run
from parlour.tasks.guesswhat import scores
from parlour.tasks.guesswhat.evaluate import GameEvaluator
from parlour.tasks.guesswhat.models.batches import SceneBatch
from parlour.tasks.guesswhat.models.guesser import new_guesser
from parlour.tasks.guesswhat.models.questioner import Questioner
from parlour.tasks.guesswhat.models.words import QUESTION_MARK, STOP
from parlour.tasks.guesswhat.play import Match, answers_of, play
from parlour.tasks.guesswhat.players import Players
from parlour.tasks.guesswhat.self_play import SelfPlayer


@pytest.fixture(scope="module")
def players(game_run):
    return Players(Run(game_run))


@pytest.fixture(scope="module")
def samples(players):
    return GameEvaluator(players).samples[:24]


def wild(network):
    """Untrained, but with weights large enough for the state to matter."""
    for weight in network.parameters():
        weight.data *= 3
    return network.eval()


def questioner_of(players, **settings):
    torch.manual_seed(0)
    network = wild(Questioner(players.lexicon, replace(players.recipe.questioner, **settings)))
    network.output.bias.data[[QUESTION_MARK, STOP]] += 2
    return network


@pytest.mark.parametrize("decoder", ["greedy", "sample", "beam"])
@pytest.mark.parametrize("sees", ["detections", "candidates", "nothing"])
@pytest.mark.parametrize("architecture", ["lstm", "hred"])
@torch.no_grad()
def test_carried_state_gives_what_reading_the_whole_dialogue_does(
    players, samples, monkeypatch, architecture, sees, decoder
):
    from parlour.tasks.guesswhat.models import decoding as question_decoding

    search = question_decoding.search
    at_play = []

    def watched(*arguments):
        found = search(*arguments)
        at_play.extend(best.log_probability for best, *_ in found)
        return found

    monkeypatch.setattr(question_decoding, "search", watched)
    questioner = questioner_of(players, architecture=architecture, sees=sees)
    board, _, targets = scores.batch_of(samples, players.lexicon)
    decoding = Decoding(decoder, 3, 1, most_tokens=4)
    stream = OneStream(np.random.default_rng(0))
    match = Match(questioner, players["guesser"], board, 3, decoding)
    played = play(match, answers_of(players["oracle"], board, targets), lambda *_: stream)

    beliefs = scores.beliefs_for(questioner, players, board, played.dialogues)
    chose = questioner(board, played.dialogues, beliefs)
    each = questioner.policy(chose).gather(1, chose.words[:, None])[:, 0]
    turns = (chose.turns * len(samples) + chose.games).unique(return_inverse=True)[1]
    assert len(at_play) > len(samples)
    assert at_play == pytest.approx(turns.bincount(each).tolist(), abs=2e-3)


@pytest.mark.parametrize("architecture", ["belief", "lstm", "hred"])
@torch.no_grad()
def test_a_belief_hangs_on_its_own_game_so_far_and_not_on_the_objects_order(
    players, samples, architecture
):
    settings = replace(players.recipe.guesser, architecture=architecture)
    guesser = wild(new_guesser(players.lexicon, settings))

    def beliefs(samples):
        board, dialogues, _ = scores.batch_of(samples, players.lexicon)
        return guesser(board, guesser.knowledge(board), dialogues).softmax(2)

    for (game, _), in_batch in zip(samples[:6], beliefs(samples), strict=False):
        order = Random(game.id).sample(range(len(game.objects)), len(game.objects))
        view = players.lexicon.view([game.objects[place] for place in order])
        for turns in range(len(game.turns) + 1):
            alone = beliefs([scores.GameExample(replace(game, turns=game.turns[:turns]), view)])[
                0, -1
            ]
            assert alone == pytest.approx(in_batch[turns, order], abs=1e-4)
        assert in_batch[-1] == pytest.approx(in_batch[len(game.turns)])


@pytest.mark.parametrize(("sees", "is_alike"), [("detections", True), ("candidates", False)])
def test_the_true_objects_reach_a_questioner_only_through_the_detector_and_the_answers(
    players, samples, sees, is_alike
):
    questioner = questioner_of(players, sees=sees)
    lexicon = players.lexicon

    def questions(true_scenes):
        views = [lexicon.view(game.objects) for game, _ in true_scenes]
        for view, (game, _) in zip(views, samples, strict=True):
            lexicon.detect(view, game.objects[:2])
        board = SceneBatch(views, lexicon)
        match = Match(questioner, players["guesser"], board, 3, Decoding("greedy", most_tokens=4))
        stream = OneStream(np.random.default_rng(0))
        played = play(match, lambda turn: turn.asked.nonzero()[:, 0] % 2, lambda *_: stream)
        return played.dialogues.texts.tolist()

    assert (questions(samples) == questions(samples[::-1])) == is_alike


def test_a_game_is_the_same_in_any_batch(players, samples, monkeypatch):
    def games():
        played = scores.self_play(players, "questioner", samples, players.recipe.decoding("sample"))
        return [outcome.game for outcome in played]

    together = games()
    monkeypatch.setattr(scores, "BATCH", 5)
    assert games() == together


def test_the_reward_is_the_guess_less_each_cost(game_run, samples, monkeypatch):
    from parlour.tasks.guesswhat import self_play

    players = Players(Run(game_run))
    seen = {}
    costs = {"question_cost": 0.01, "repeat_cost": 0.1, "novelty_cost": 0.3}
    players.recipe = replace(players.recipe, reinforce=replace(players.recipe.reinforce, **costs))
    monkeypatch.setattr(self_play, "play", lambda *a: seen.setdefault("played", play(*a)))
    monkeypatch.setattr(
        self_play, "answers_of", lambda o, b, t: answers_of(o, b, seen.setdefault("targets", t))
    )
    episodes = SelfPlayer(players, samples).episodes(np.random.default_rng(0))

    known = {text.lower() for sample in samples for text, _ in sample.game.turns}
    totals = np.add.reduceat(episodes.rewards, np.cumsum(episodes.lengths) - episodes.lengths)
    for game, total in enumerate(totals):
        asked = [text for text, _ in seen["played"].dialogues.turns_of(game)]
        expected = float(seen["played"].guesses[game] == seen["targets"][game])
        expected -= 0.01 * len(asked) + 0.1 * (len(asked) - len({*asked}))
        assert total == pytest.approx(expected - 0.3 * sum(q not in known for q in asked), abs=1e-5)
