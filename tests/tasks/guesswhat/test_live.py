"""What a person meets in a game: the oracle's honesty, and the objects of a photo."""

from types import SimpleNamespace

import pytest
from PIL import Image

import parlour
from parlour.corpora.coco import Box
from parlour.tasks.guesswhat import live
from parlour.tasks.guesswhat.models.words import numbered
from parlour.tasks.guesswhat.questions import doubt_about, numbers_asked

OF_BOXES = SimpleNamespace(
    kinds={"car": "vehicle", "orange": "food", "traffic light": "outdoor"},
    vocabulary=numbered(["car", "orange", "red", "left", "traffic", "light", "man"]),
)


@pytest.fixture(scope="module")
def agent(game_run):
    return parlour.load(game_run)


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("is it number 1?", [1]),
        ("Is your object #4", [4]),
        ("is it number one?", [1]),
        ("it's two or five, isn't", None),
        ("is it either two or five?", [2, 5]),
        ("1, 2, or 6?", [1, 2, 6]),
        ("is it no. 9?", []),
        ("is it not 3?", [1, 2, 4, 5, 6]),
        ("is its number greater than 4?", [5, 6]),
        ("is it at most 2", [1, 2]),
        ("is it between 2 and 4?", [2, 3, 4]),
        ("is it an even number?", [2, 4, 6]),
        ("is it the one?", None),
        ("is it the second one?", None),
        ("is it one of the 2 on the left?", None),
    ],
)
def test_a_question_on_numbers_is_read(question, numbers):
    expected = None if numbers is None else [number in numbers for number in range(1, 7)]
    assert numbers_asked(question, 6) == expected


def test_numbers_are_answered_exactly_and_rule_objects_out(agent):
    game = agent.start(seed=5)
    places = range(len(game.objects))
    answers = [game.ask(f"is it number {place + 1}?") for place in places]
    assert answers == ["Yes" if place == game.target else "No" for place in places]
    assert game.belief()[game.target] == 1


def test_what_is_not_understood_gets_no_answer_and_moves_no_belief(agent):
    game = agent.start(seed=5)
    belief = game.belief()
    for question in ("qwerty", "is it?", "what colour is it?", "is it left of number 2?"):
        assert game.ask(question) == "N/A" and game.remark
    assert game.belief() == belief
    assert game.ask(f"is it a {game.objects[game.target].category}?") == "Yes"
    assert not game.remark and not game.warning


@pytest.mark.parametrize(
    ("question", "remark", "is_answerable"),
    [
        ("is it red?", '"red"', False),
        ("is it the red car?", '"red"', False),
        ("is it orange?", '"orange"', False),
        ("is it an orange car?", '"orange"', False),
        ("is it a man?", '"a man"', False),
        ("is it a rusty car?", '"rusty"', True),
    ],
)
def test_an_oracle_of_boxes_says_what_it_cannot_know(question, remark, is_answerable):
    doubt = doubt_about(question, OF_BOXES, knows_looks=False)
    assert remark in doubt.remark and doubt.is_answerable == is_answerable


def test_it_has_no_doubt_about_what_it_can_know():
    for question in ("is it an orange?", "is it the orange on the left?", "a traffic light?"):
        assert doubt_about(question, OF_BOXES, knows_looks=False) is None
    assert doubt_about("is it red?", OF_BOXES, knows_looks=True) is None


def test_an_object_that_is_detected_twice_is_kept_once(agent, monkeypatch):
    cow = Box("cow", 0.1, 0.1, 0.3, 0.3, 1, area=900)
    again = Box("cow", 0.12, 0.11, 0.3, 0.32, 2, area=960)
    as_a_horse = Box("horse", 0.1, 0.1, 0.3, 0.31, 3, area=930)
    calf = Box("cow", 0.25, 0.25, 0.12, 0.15, 4, area=180)
    found = [cow, again, as_a_horse, calf]
    monkeypatch.setattr(live, "_detector", lambda name: lambda photo, confidence: found)
    assert agent.objects_in(Image.new("RGB", (100, 100)), "a.jpg") == [cow, calf]
