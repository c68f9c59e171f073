import io
import json
import shutil
from itertools import count

import pytest
from PIL import Image

import parlour
from parlour.corpora.guesswhat import read_games
from parlour.learn.learner import Learner
from parlour.runs.folder import Run
from parlour.tasks.guesswhat.players import PARTS

TINY = ["--steps", 4, "--validations", 2, "--test-games", 6, "--beam", 2, "--threads", 1]
TINY += [f"--{part}.{size}=8" for part in PARTS[:3] for size in ("width", "embedding")]
TINY += ["--oracle.encoder", "lstm", "--guesser.encoder", "lstm", "--reinforce.batch", 16]
TINY += ["--validation-games", 12, "--questions", 3, "--words", 6]


@pytest.fixture
def boxes(data):
    return data / "coco/instances_with_polygons_sample.json.gz"


@pytest.fixture
def train(parlour_, tmp_path, boxes):
    def run(name, *flags, how=parlour_):
        return how("train", "guesswhat", "--out", tmp_path / name, "--data", boxes, *TINY, *flags)

    return run


def weights(folder):
    return {part: (folder / part / "weights.safetensors").read_bytes() for part in PARTS}


def test_each_stage_learns_and_self_play_helps(game_run):
    scores = Run(game_run).result["eval"]
    assert scores["data"] == "scripted games, drawn scenes"
    assert scores["oracle_on_scripted"] > 0.75 and scores["guesser_on_scripted"] > 0.6
    assert scores["success"] > max(0.6, scores["supervised_success"] + 0.08)
    assert scores["scripted_oracle_success"] > 0.55
    assert len(scores["self_play"]) == 2 * (2 * 3 + 2)
    page = (game_run / "report.html").read_text()
    assert page.count("data:image/jpeg") == page.count('class="target"') == 8


def test_eval_repeats_the_runs_score_and_saves_official_games(parlour_, game_run, tmp_path):
    scores = parlour_("eval", game_run, "--save", tmp_path / "played.jsonl.gz")
    assert scores["success"] == Run(game_run).result["eval"]["success"]
    games = list(read_games([tmp_path / "played.jsonl.gz"]))
    asked = [[text for text, _ in game.turns] for game in games]
    assert sum(game.status == "success" for game in games) / scores["n"] == scores["success"]
    assert sum(map(len, asked)) / len(games) == scores["questions"]
    assert sum(len({*own}) < len(own) for own in asked) / len(games) == scores["repeat_share"]
    assert {game.players for game in games} == {"model"} and "oracle_accuracy" not in scores
    short = parlour_("eval", game_run, "-n", 20, "--questions", 1, "--decoder", "sample")
    assert short["n"] == 20 and short["questions"] <= 1
    (row,) = parlour_("compare", game_run, "--plot", tmp_path / "curve.png")["rows"]
    assert row["success"] == scores["success"]


def test_stages_run_alone_or_resumed_end_at_the_same_weights(
    parlour_, train, tmp_path, monkeypatch
):
    train("whole")
    earlier = []
    for stage in ("oracle", "guesser", "questioner", "reinforce"):
        train(stage, "--stages", stage, *(["--start", *earlier] if earlier else []))
        earlier.append(tmp_path / stage)
    assert weights(tmp_path / "reinforce") == weights(tmp_path / "whole")

    optimise = Learner.optimise
    calls = count(1)

    def interrupted(*arguments, **options):
        if next(calls) % 4 == 0:
            raise KeyboardInterrupt
        optimise(*arguments, **options)

    monkeypatch.setattr(Learner, "optimise", interrupted)
    assert train("broken", "--checkpoint-seconds", 0, how=parlour_.run) == 130
    assert "resume" in parlour_.refuses("talk", tmp_path / "broken")
    resumes = next(n for n in range(1, 20) if parlour_.run("resume", tmp_path / "broken") == 0)
    assert resumes > 4 and weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_checkpoints_must_fit_together(parlour_, train, tmp_path):
    train("one", "--stages", "oracle")
    train("other", "--stages", "guesser", "--games-per-scene", 1)
    both = ["--start", tmp_path / "one", tmp_path / "other"]
    assert "different vocabularies" in train(
        "no", "--stages", "questioner", *both, how=parlour_.refuses
    )
    assert "needs the guesser" in train(
        "no", "--stages", "reinforce", *both[:2], how=parlour_.refuses
    )
    assert "has no guesser" in parlour_.refuses("talk", tmp_path / "one")
    assert not (tmp_path / "no").exists()


@pytest.mark.parametrize(
    "flags",
    [
        "--preset paper --model pixels",
        "--preset paper --features none",
        "--guesser.architecture hred --guesser.image --questioner.architecture hred --model pixels",
        "--guesser.architecture lstm --oracle.inputs question",
        "--guesser.image --oracle.inputs spatial image --questioner.sees image --features boxes",
    ],
)
def test_every_architecture_trains_and_plays(parlour_, train, tmp_path, flags):
    scores = train("run", *flags.split())["eval"]
    assert parlour_("eval", tmp_path / "run")["success"] == scores["success"]


def test_human_games_are_a_test_and_their_scenes_are_not_trained_on(
    parlour_, train, data, tmp_path
):
    people = data / "guesswhat"
    scenes = json.loads((data / "coco/instances_photos.json").read_text())
    game = next(read_games([people]))
    crowded = next(i for i in scenes["images"] if i["id"] == 139)
    crowded["file_name"] = game.picture.file_name
    (coco := tmp_path / "instances_train.json").write_text(json.dumps(scenes))

    apart = train("apart", "--data", coco, people, "--test-games", 100)["eval"]
    assert (apart["human_games"], apart["human_questions"]) == (65, 291)
    assert apart["data"].startswith("scripted") and 0 < apart["oracle_accuracy"] < 1
    train("met", "--data", coco, "--stages", "oracle", "guesser")
    met = parlour_("eval", tmp_path / "met", "--data", people, "-n", 100)
    names = {image["file_name"][-16:] for image in scenes["images"]}
    same_scene = sum(other.picture.file_name[-16:] in names for other in read_games([people]))
    assert same_scene and met["human_games"] == 65 - same_scene and "guesser_accuracy" in met
    assert train("given", "--data", people)["eval"]["trained_on"] == "human games"


def test_written_scripted_games_stay_scripted(parlour_, train, boxes, tmp_path):
    written = parlour_("data", "script", boxes, "--out", tmp_path / "games")
    assert written["players"] == {"scripted": written["records"]}
    from_games = train("games-run", "--data", tmp_path / "games", "--stages", "oracle")["eval"]
    assert "oracle_on_scripted" in from_games and "oracle_accuracy" not in from_games


def test_photos_and_crops_are_seen_and_a_missing_one_is_named(parlour_, train, data, tmp_path):
    scenes = json.loads((data / "coco/instances_photos.json").read_text())
    ids = {image["id"] for image in scenes["images"][:25]}
    scenes["images"] = scenes["images"][:25]
    scenes["annotations"] = [note for note in scenes["annotations"] if note["image_id"] in ids]
    scenes["categories"][0]["name"] = "<script>person"
    (coco := tmp_path / "boxes.json").write_text(json.dumps(scenes))
    (tmp_path / "images").mkdir()
    for image in scenes["images"]:
        shutil.copy(data / "coco/images" / image["file_name"], tmp_path / "images")
    flags = ["--data", coco, "--model", "pixels", "--oracle.inputs", "question", "crop"]
    scores = train("run", *flags, "--questioner.sees", "image")["eval"]
    assert scores["questioner_sees"] == "the photo"
    assert "<script>" not in (tmp_path / "run/report.html").read_text()

    (tmp_path / "images/000000000139.jpg").unlink()
    assert "000000000139.jpg is missing: 1 of" in train("no", *flags, how=parlour_.refuses)
    next(note for note in scenes["annotations"] if note["image_id"] == 139)["bbox"] = [
        600,
        0,
        99,
        99,
    ]
    coco.write_text(json.dumps(scenes))
    assert "lies outside 000000000139.jpg" in train("no", "--data", coco, how=parlour_.refuses)


def test_a_person_plays_either_role(parlour_, game_run, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("perhaps\n" + "no\n" * 6 + "2\n"))
    assert parlour_.run("talk", game_run, "--save", tmp_path / "a.jsonl") == 0
    assert "unknown answer 'perhaps'" in parlour_.err and "I guess" in parlour_.out
    (game,) = read_games([tmp_path / "a.jsonl"])
    assert game.target == 1 and {answer for _, answer in game.turns} == {1}

    live = parlour.load(game_run).start(seed=3)
    shape = live.objects[live.target].kind
    monkeypatch.setattr("sys.stdin", io.StringIO(f"Is it a {shape}?\n99\n{live.target + 1}\n"))
    flags = ["--role", "questioner", "--seed", 3, "--save", tmp_path / "b.jsonl"]
    assert parlour_.run("talk", game_run, *flags) == 0
    assert "\nYes\n" in parlour_.out and "Right" in parlour_.out
    assert next(read_games([tmp_path / "b.jsonl"])).status == "success"


def test_a_game_on_a_photo_needs_two_objects(parlour_, train, data, tmp_path, monkeypatch):
    train("run")
    Image.new("RGB", (64, 8), "white").save(blank := tmp_path / "blank.png")
    assert "blank.png: a game needs two" in parlour_.refuses(
        "talk", tmp_path / "run", "--image", blank
    )
    assert "no such file" in parlour_.refuses("talk", tmp_path / "run", "--image", "gone.jpg")
    assert "--image" in parlour_.refuses("talk", tmp_path / "run")
    monkeypatch.setattr("sys.stdin", io.StringIO("is it a chair?\n1\n"))
    photo = data / "coco/images/000000000139.jpg"
    assert parlour_.run("talk", tmp_path / "run", "--image", photo, "--role", "questioner") == 0
    assert "the chair" in parlour_.out and "it was" in parlour_.out
