import gzip
import json
from dataclasses import replace

import pytest

from parlour import InputError
from parlour.corpora.guesswhat import NO, NOT_APPLICABLE, YES, as_record, read_games

CAT = {"id": 7, "category": "cat", "category_id": 17, "bbox": [0, 10, 40, 20], "area": 500.0}
DOG = {"id": 9, "category": "dog", "category_id": 18, "bbox": [100, 50, 100, 50], "area": 4e3}
GAME = {
    "id": 1,
    "status": "success",
    "object_id": 9,
    "image": {"id": 3, "file_name": "COCO_val2014_000000000003.jpg", "width": 200, "height": 100},
    "objects": [CAT | {"segment": [[0.0, 10.0, 40.0, 10.0, 20.0, 30.0]]}, DOG | {"segment": []}],
    "qas": [
        {"id": 1, "question": "A cat?", "answer": "No"},
        {"id": 2, "question": "does it purr", "answer": "N/A"},
        {"id": 3, "question": "A dog?", "answer": "Yes"},
    ],
}


def saved(folder, *games, name="guesswhat.valid.jsonl"):
    (folder / name).write_text("".join(json.dumps(game) + "\n" for game in games))
    return folder / name


def in_second_layout(game):
    return {
        "dialogue_id": game["id"],
        "status": game["status"],
        "object_id": str(game["object_id"]),
        "picture_id": game["image"]["id"],
        "picture": {key: value for key, value in game["image"].items() if key != "id"},
        "objects": {str(box["id"]): box for box in game["objects"]},
        "qas": [{"id": qa["id"], "q": qa["question"], "a": qa["answer"]} for qa in game["qas"]],
    }


def test_both_layouts_give_the_same_game(tmp_path):
    first, second = read_games([saved(tmp_path, GAME, in_second_layout(GAME))])
    assert first == second
    assert (first.split, first.players, first.target) == ("validation", "human", 1)
    assert [answer for _, answer in first.turns] == [NO, NOT_APPLICABLE, YES]


def test_the_real_games_survive_being_written(data, tmp_path):
    games = list(read_games([data / "guesswhat"]))
    assert (len(games), sum(len(game.turns) for game in games)) == (65, 291)
    again = read_games([saved(tmp_path, *map(as_record, games), name="again.jsonl")])
    for game, copy in zip(games, again, strict=True):
        assert replace(copy, objects=game.objects, split=game.split) == game
        assert as_record(copy)["objects"] == as_record(game)["objects"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_reads_the_same(tmp_path, encoding):
    text = "\r\n" + json.dumps(GAME).replace('"Yes"', '"YES"') + "\r\n\r\n"
    (tmp_path / "GAMES.VALID.JSONL.GZ").write_bytes(gzip.compress(text.encode(encoding)))
    clean = list(read_games([saved(tmp_path, GAME)]))
    assert list(read_games([tmp_path / "GAMES.VALID.JSONL.GZ"])) == clean


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"object_id": 8}, "target of game 1, 8, is not among"),
        ({"object_id": None}, "is not among its objects"),
        ({"objects": [DOG, DOG]}, "stands twice"),
        ({"objects": [DOG]}, "needs 2 to 100 objects, and it has 1"),
        ({"objects": [DOG, CAT | {"bbox": [190, 0, 40, 20]}]}, r"cat at \[190.*lies outside"),
        ({"objects": [DOG, CAT | {"bbox": [0, 0, float("nan"), 1]}]}, "not a GuessWhat"),
        ({"qas": [{"question": "A cat?", "answer": "maybe"}]}, "answer 'Maybe'"),
        ({"status": "won"}, "status 'won'"),
    ],
)
def test_a_wrong_game_is_refused_with_its_line(tmp_path, change, cause):
    with pytest.raises(InputError, match=f"valid.jsonl, line 2: .*{cause}"):
        list(read_games([saved(tmp_path, GAME, GAME | change)]))


def test_the_analyses_count_what_happened(parlour_, tmp_path):
    lost = GAME | {"status": "failure", "object_id": 7, "qas": GAME["qas"][2:]}
    path = saved(tmp_path, GAME, lost, GAME | {"status": "incomplete"})
    shown = parlour_("data", "show", path, "--plot", tmp_path / "games.svg")
    assert (shown["format"], shown["records"], shown["images"]) == ("guesswhat", 3, 1)
    assert shown["questions_by_objects"] == {"2": {"n": 2, "questions": 2.0}}
    for table, expected in {
        "success_by_area": {"from 256": 0, "from 1,024": 1},
        "success_by_position": {"row 2, column 1": 0, "row 4, column 4": 1},
    }.items():
        assert {key: row["success"] for key, row in shown[table].items()} == expected
    assert shown["answers_by_turn"]["1"] == {"n": 3, "Yes": 1 / 3, "No": 2 / 3, "N/A": 0}
    assert shown["words_by_turn"]["2"]["commonest"] == ["does", "purr"]
    assert "<svg" in (tmp_path / "games.svg").read_text()
