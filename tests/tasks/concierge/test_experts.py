import json
import shutil

import numpy as np
import pytest
import torch
from helpers import tiny_encoder, transcripts

from parlour.cli import main
from parlour.evaluation.readable import TranscriptWriter
from parlour.learn.settings import QLearning
from parlour.nets.matchers import CrossEncoder
from parlour.nets.text import TextEncoder
from parlour.runs.folder import Run
from parlour.sim.users import UserConfig
from parlour.tasks.concierge.experts import classifier, examples
from parlour.tasks.concierge.experts.rofl import Rofl
from parlour.tasks.concierge.experts.shortlist import Shortlist
from parlour.tasks.concierge.experts.text_expert import ActingExpert
from parlour.tasks.concierge.experts.wording import word_user_turn
from parlour.tasks.concierge.recipe import Dqfd, TextExpert
from parlour.tasks.concierge.vector_env import DialogueEnv
from parlour.world.spaces import space_of

QUICK = ["--validations", 2, "--validation-dialogues", 200, "--test-dialogues", 500]


@pytest.fixture(scope="module")
def folder(town, tmp_path_factory):
    """A corpus of the rule expert's dialogues in the unified format, and an encoder for it."""
    folder = tmp_path_factory.mktemp("experts")
    dialogues = []
    writer = TranscriptWriter(town)
    for transcript in transcripts(town, n=700, seed=9):
        turns = []
        for turn in writer.worded(transcript)[:-1]:
            for speaker in ("user", "system"):
                acts = [
                    dict(zip(("intent", "domain", "slot", "value"), a, strict=True))
                    for a in turn[speaker]
                ]
                turns.append(
                    {
                        "speaker": speaker,
                        "utterance": turn[f"{speaker}_text"],
                        "dialogue_acts": {"all": acts},
                    }
                )
        dialogues.append(
            {"dialogue_id": str(transcript["id"]), "data_split": "train", "turns": turns}
        )
    (folder / "corpus.json").write_text(json.dumps(dialogues))
    tiny_encoder(folder / "encoder", [turn["utterance"] for d in dialogues for turn in d["turns"]])
    return folder


def expert_flags(folder):
    return [
        "--data",
        folder / "corpus.json",
        "--model",
        folder / "encoder",
        "--threads",
        1,
        "--learning-rate",
        2e-3,
    ]


@pytest.fixture(scope="module")
def expert(folder):
    flags = [*expert_flags(folder), "--out", folder / "apart", "--steps", 150, "--json"]
    assert main(["train", "expert", *map(str, flags)]) == 0
    return folder / "apart"


def test_the_bi_encoder_learns_and_its_run_stands_alone(parlour_, expert, tmp_path):
    result = Run(expert).result["eval"]
    assert result["accuracy"] > 0.85
    assert result["f1"] == pytest.approx(2 / (1 / result["precision"] + 1 / result["recall"]))
    assert parlour_("eval", shutil.copytree(expert, tmp_path / "moved")) == result


@pytest.mark.parametrize("kind", [["--reading", "together"], ["--labels", "reduced"]], ids=str)
def test_the_other_classifiers_learn_and_can_demonstrate(parlour_, folder, town, tmp_path, kind):
    result = parlour_("train", "expert", *expert_flags(folder), *kind, "--out", tmp_path / "e")
    assert result["eval"]["accuracy"] > 0.75
    assert parlour_("eval", tmp_path / "e", "--world", town.folder, "-n", 3)["n"] == 3


def test_no_test_dialogue_is_learnt_from_and_false_replies_are_false(folder):
    train, test = classifier.read_examples(TextExpert(), [folder / "corpus.json"])
    references = [{r for r in part.replies if "reference" in r} for part in (train, test)]
    assert all(references)
    assert not references[0] & references[1]
    half = len(test.labels) // 2
    assert test.labels.tolist() == [1] * half + [0] * half
    assert test.utterances[:half] == test.utterances[half:]
    assert all(a != b for a, b in zip(test.replies[:half], test.replies[half:], strict=True))


@pytest.mark.parametrize("plays_moves", [False, True])
def test_cached_scores_allow_the_best_possible_actions(expert, town, plays_moves):
    acting = ActingExpert(town, classifier.load(Run(expert)), plays_moves)
    dialogues = DialogueEnv(town, space_of(town, plays_moves), 6, 0, UserConfig())
    for _ in range(4):
        allowed, chosen = dialogues.advice(acting.policy)
        for row, turn in enumerate(acting.turns(dialogues.batch)):
            replies = [acting.replies[n] for n in acting.reply_numbers(dialogues.batch)[row]]
            with torch.no_grad():
                plain = (
                    acting.model([word_user_turn(town, turn)] * len(replies), replies)
                    .sigmoid()
                    .numpy()
                )
            assert allowed[row].sum() in (3, 5)
            assert allowed[row, chosen[row]]
            candid = acting.candidates(dialogues.batch)[row]
            assert (dialogues.legal[row] & candid)[allowed[row]].all()
            assert plain[allowed[row]].min() >= plain[candid & ~allowed[row]].max() - 0.02
        dialogues.step(chosen)


@pytest.mark.parametrize("users", ["cooperative", "realistic"])
def test_the_control_is_spared_a_random_policys_false_refusals(parlour_, multiwoz, users):
    flags = ["--world", multiwoz.folder, "--users", users, "-n", 500]
    candid, plain = (parlour_("eval", name, *flags) for name in ("random-candid", "random"))
    assert candid["failures"].get("false statement", 0) < plain["failures"]["false statement"] / 2
    assert candid["success"] > plain["success"]


def test_reduced_labels():
    assert examples.kinds_of(["Recommend", "reqmore"]) == [True, False, True]
    assert examples.kinds_of(["REQUEST"]) == [False, True, False]


def test_rofl_teaches_the_expert_to_prefer_the_turns_of_its_successes(expert, town):
    untouched = classifier.load(Run(expert))
    acting = ActingExpert(town, classifier.load(Run(expert)))
    dialogues = DialogueEnv(town, space_of(town, False), 64, 0, UserConfig(users="cooperative"))
    recipe = Dqfd(rofl=True, expert=str(expert), learning=QLearning(demonstrations=6_400))
    rofl = Rofl(acting, dialogues, recipe, rate=2e-3)
    for _ in range(100):
        dialogues.step(rofl().chosen)

    @torch.no_grad()
    def score(model, pairs):
        said = [word_user_turn(town, turn) for turn, _ in pairs[:500]]
        return model(said, [acting.replies[reply] for _, reply in pairs[:500]]).sigmoid().mean()

    before, after = (
        score(model, rofl.rewarded) - score(model, rofl.unrewarded)
        for model in (untouched, acting.model)
    )
    assert rofl.times == recipe.rofl_times
    assert after > before + 0.05


def test_dqfd_overtakes_an_expert_that_rofl_tunes(parlour_, expert, town, tmp_path):
    stored = (expert / "weights.safetensors").read_bytes()
    flags = ["--expert", expert, "--rofl", "--steps", 150_000, "--demonstrations", 20_000, *QUICK]
    flags += ["--users", "cooperative", "--keep-expert"]
    result = parlour_("train", "dqfd", *flags, "--out", tmp_path / "run")
    before, after = (result["expert"][when]["success"] for when in ("before", "after"))
    assert before != after  # whether it is better depends on the seed
    assert result["eval"]["success"] > max(before, after) + 0.1
    assert (expert / "weights.safetensors").read_bytes() == stored
    flags = ["--world", town.folder, "--users", "cooperative", "-n", 500]
    kept = parlour_("eval", tmp_path / "run/expert", *flags)
    assert kept["success"] == pytest.approx(after, abs=0.02)


def test_a_cross_encoder_reads_the_possible_replies_that_share_most_words(folder):
    model = CrossEncoder(TextEncoder.open(str(folder / "encoder"), 48))
    related = ["The phone number is 1.", "Its phone is 2."]
    replies = [*(f"Row {number} suits you." for number in range(40)), *related]
    said = ["Which phone?", "Tell me of row 39.", "Tell me of row 39.", "Which phone?"]
    with torch.no_grad():
        plain = torch.stack([model([text] * len(replies), replies) for text in said]).sigmoid()
    is_possible = np.ones(plain.shape, bool)
    is_possible[2, :30] = is_possible[2, 39] = is_possible[3, :20] = False
    passes = []
    model.register_forward_pre_hook(lambda _, pairs: passes.extend(zip(*pairs, strict=True)))

    shortlist = Shortlist(model, replies)
    found = shortlist.probabilities(said, is_possible)
    is_read = found > 0
    assert is_read.sum(1).tolist() == [16, 16, 11, 16]
    assert is_read[0, -2:].all() and is_read[1, 39] and is_possible[is_read].all()
    assert found[is_read] == pytest.approx(plain.numpy()[is_read], abs=0.005)
    assert (shortlist.probabilities(said, is_possible) == found).all()
    assert len(passes) == len(set(passes))


def test_imitating_a_corpus_gives_a_full_label_expert(parlour_, folder, tmp_path):
    flags = ["--data", folder / "corpus.json", "--steps", 600, *QUICK]
    assert parlour_("train", "mle", *flags, "--out", tmp_path / "mle")["eval"]["success"] > 0.9
    flags = ["--expert", tmp_path / "mle", "--steps", 2000, *QUICK]
    result = parlour_("train", "dqfd", *flags, "--out", tmp_path / "dqfd")
    assert result["expert"]["before"]["success"] > 0.9


def test_a_hopeless_expert_is_shown_up_early(parlour_, multiwoz, tmp_path):
    flags = ["--world", multiwoz.folder, "--expert", "random", "--steps", 500, *QUICK]
    flags += ["--users", "cooperative"]
    parlour_("train", "dqfd", *flags, "--out", tmp_path / "run")
    assert (
        0
        < parlour_.err.index("The expert succeeds in only")
        < parlour_.err.index("verdict")
        < parlour_.err.index("100%")
    )


def test_bad_experts_are_refused_before_a_run_exists(parlour_, folder, cellar, town_run, tmp_path):
    corpus = ["--data", folder / "corpus.json"]
    (tmp_path / "one.json").write_text(json.dumps(json.loads(corpus[1].read_text())[:1]))
    for words, cause in [
        (["dqfd", "--expert", town_run, "--world", cellar.folder], "built for another world"),
        (["dqfd", "--expert", town_run, "--actions", "acts"], "only teach with --actions moves"),
        (["mle", *corpus, "--actions", "moves"], "--data needs --actions acts"),
        (["dqfd", "--expert", "rul"], "did you mean 'rule'"),
        (["dqfd", "--rofl"], "--rofl fine-tunes a no-label expert"),
        (["expert"], "needs --data"),
        (["expert", "--data", tmp_path / "one.json"], "too few dialogues"),
        (["expert", *corpus, "--model", tmp_path], "cannot be had"),
    ]:
        assert cause in parlour_.refuses("train", *words, "--out", tmp_path / "run")
        assert not (tmp_path / "run").exists()


def test_the_default_model_learns_from_a_real_corpus(parlour_, data, tmp_path):
    flags = [
        "--data",
        data / "multiwoz21",
        "--steps",
        6,
        "--batch",
        16,
        "--test-pairs",
        150,
        "--threads",
        1,
    ]
    scores = parlour_("train", "expert", *flags, "--out", tmp_path / "e")["eval"]
    assert scores["n"] == 300
    assert scores["accuracy"] > 0.72
