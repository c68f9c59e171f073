import hashlib
import json
from collections import Counter

import pytest

from parlour.corpora.coco import Box, read_scenes
from parlour.corpora.guesswhat import NO, NOT_APPLICABLE, YES
from parlour.tasks.guesswhat.models.words import vocabulary_of, words_of
from parlour.tasks.guesswhat.scenes.geometry import spatial
from parlour.tasks.guesswhat.script.meaning import Truth
from parlour.tasks.guesswhat.script.players import ScriptedOracle, games_in
from parlour.tasks.guesswhat.script.topics import topic_of
from parlour.tasks.guesswhat.script.wording import wordings


@pytest.fixture(scope="module")
def scenes(data):
    return read_scenes([data / "coco/instances_guesswhat_valid.json.gz"])


@pytest.fixture(scope="module")
def games(scenes):
    return [game for scene in scenes for game in games_in(scene, 1)]


@pytest.fixture(scope="module")
def kinds(scenes):
    return {box.category: box.kind for scene in scenes for box in scene.boxes}


def test_the_spatial_vector_is_the_official_one():
    top_left_corner = Box("cup", 0, 0, 0.25, 0.5)
    assert spatial([top_left_corner])[0].tolist() == [-1, 0, -0.5, 1, -0.75, 0.5, 0.5, 1]


def test_tokens_and_vocabulary_follow_the_official_rules():
    assert words_of("Isn't it the MAN's t-shirt?") == (
        "isn't",
        "it",
        "the",
        "man's",
        "t-shirt",
        "?",
    )
    assert words_of("left? or <yes>") == ("left", "or", "?")
    assert vocabulary_of(["a 1.5 a.b.com ..."] * 3 + ["rare"] * 2) == ["1.5", "a"]


def test_games_match_peoples_statistics(games):
    answers = Counter(answer for game in games for _, answer in game.turns)
    shares = [answers[answer] / answers.total() for answer in (NO, YES, NOT_APPLICABLE)]
    assert shares == pytest.approx([0.52, 0.46, 0.02], abs=0.012)
    assert answers.total() / len(games) == pytest.approx(5.2, abs=0.25)
    wins = sum(game.status == "success" for game in games)
    assert wins / len(games) == pytest.approx(0.85, abs=0.02)


def test_the_script_is_frozen(games):
    """Published scores rest on these very games."""
    played = json.dumps([(game.target, game.turns, game.status) for game in games])
    assert hashlib.sha256(played.encode()).hexdigest()[:16] == "2f2487b03bfe4a87"


def test_no_wording_has_two_meanings_and_its_topic_shows(kinds, games):
    oracle = ScriptedOracle(kinds)
    assert all(oracle.meaning(text) == question for text, question in wordings(kinds))
    said = [text for game in games[:500] for text, _ in game.turns]
    right = [topic_of(text, (*kinds.items(),)) == oracle.meaning(text).topic for text in said]
    assert sum(right) / len(right) > 0.97


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Is it a mug?", "YYYN"),
        ("is it alive?", "NNNY"),
        ("is it on the left?", "Y-NN"),
        ("is it the cup on the right?", "N-YN"),
        ("is it at the top?", "YYNN"),
        ("is it the second one from the left?", "NYN-"),
        ("is it one of the two on the right?", "NYY-"),
        ("is it next to a dog?", "NNYN"),
        ("is it big?", "NNNY"),
        ("is it left the?", "----"),
    ],
)
def test_the_scripted_oracle_answers_what_is_so(question, answers):
    cups = [Box("cup", left, top, 0.1, 0.1) for left, top in ((0.1, 0.1), (0.45, 0.1), (0.8, 0.6))]
    truth = Truth([*cups, Box("dog", 0.6, 0.65, 0.4, 0.35, kind="animal")])
    oracle = ScriptedOracle({"cup": "kitchen", "dog": "animal"})
    assert "".join("YN-"[oracle.answer(question, truth, target)] for target in range(4)) == answers
