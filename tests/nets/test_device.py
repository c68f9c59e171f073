"""Everything that runs on a GPU: on a real one if there is one, and else on a pretend one."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import tiny_corpus_and_encoder
from PIL import Image
from pretend_gpu import GPU, pretend_gpu

import parlour
from parlour.decode.settings import DECODERS
from parlour.nets.detector import Detector
from parlour.nets.images import photo_features

SEQUENCE = ["--steps", 3, "--width", 16, "--validations", 1, "--validation-examples", 4]
SEQUENCE += ["--test-examples", 4, "--dropout", 0.1, "--threads", 1]
GAME = ["--steps", 2, "--games-per-scene", 2, "--test-games", 4, "--validation-games", 4]
GAME += ["--validations", 1, "--beam", 2, "--threads", 1, "--reinforce.batch", 4]
GAME += ["--questions", 2, "--words", 4]
POLICY = ["--validations", 1, "--validation-dialogues", 8, "--test-dialogues", 8]
PROMPTS = ["Do you like soup?", "How is Oslo?", "I found a cat on Monday."]


@pytest.fixture
def on_gpu(monkeypatch):
    def there():
        if not torch.cuda.is_available():
            return pretend_gpu("cuda")
        monkeypatch.setenv("PARLOUR_DEVICE", "cuda")
        return nullcontext()

    return there


def test_the_pretend_gpu_refuses_what_a_real_one_does():
    with pretend_gpu() as gpu:
        there, here = torch.ones(2, device=GPU), torch.ones(2)
        for mistake in (lambda: there + here, there.numpy, lambda: here[there.long()]):
            with pytest.raises((RuntimeError, TypeError)):
                mistake()
        assert (gpu.waits, (there + here.to(GPU)).sum().item(), gpu.waits) == (0, 4, 1)


def trains_there_and_scores_here(parlour_, monkeypatch, on_gpu, run, *flags):
    with on_gpu() as gpu:
        there = parlour_("train", *flags, "--checkpoint-seconds", 0, "--out", run)["eval"]
    assert gpu is None or gpu.work > 100
    monkeypatch.setenv("PARLOUR_DEVICE", "cpu")
    here, measure = parlour_("eval", run, *["-n", 8] * ("by_domain" in there)), there.get("measure")
    for key in {measure, "reward", "loss", "perplexity"} & there.keys():
        assert here[key] == pytest.approx(there[key], rel=0.02, abs=0.02)


@pytest.mark.parametrize(
    "flags",
    [
        ["caption", *SEQUENCE, "--schedule", "uniform"],
        ["parse", *SEQUENCE, "--schedule", "always-sampling", "--decoder", "greedy"],
        ["speech", *SEQUENCE, "--test-examples", 1, "--validation-examples", 1],
        ["chat", *SEQUENCE, "--most-tokens", 12],
        ["chat", *SEQUENCE, "--most-tokens", 12, "--architecture", "glimpse", "--glimpse", 3],
        ["guesswhat", *GAME],
        ["guesswhat", *GAME, "--guesser.architecture", "hred", "--questioner.sees", "nothing",
         "--questioner.architecture", "hred"],
    ],
    ids=lambda flags: flags[0],
)  # fmt: skip
def test_a_model_trained_on_a_gpu_scores_the_same_on_the_cpu(
    parlour_, monkeypatch, on_gpu, tmp_path, flags
):
    trains_there_and_scores_here(parlour_, monkeypatch, on_gpu, tmp_path / "run", *flags)


@pytest.mark.parametrize(
    "flags", [["dqfd", "--steps", 1000], ["ppo", "--steps", 1000], ["mle", "--steps", 5]], ids=str
)
def test_a_policy_trained_on_a_gpu_scores_the_same_on_the_cpu(
    parlour_, monkeypatch, on_gpu, tmp_path, flags
):
    trains_there_and_scores_here(parlour_, monkeypatch, on_gpu, tmp_path / "run", *flags, *POLICY)


def test_an_expert_learns_and_teaches_on_a_gpu(parlour_, monkeypatch, on_gpu, tmp_path):
    flags = ["expert", "--steps", 3, "--batch", 8, *tiny_corpus_and_encoder(tmp_path)]
    trains_there_and_scores_here(parlour_, monkeypatch, on_gpu, tmp_path / "expert", *flags)
    flags = ["dqfd", "--steps", 1000, "--expert", tmp_path / "expert", "--rofl", *POLICY]
    trains_there_and_scores_here(parlour_, monkeypatch, on_gpu, tmp_path / "run", *flags)


@pytest.mark.parametrize("decoder", DECODERS)
def test_a_cpu_run_says_the_same_on_a_gpu(trained, on_gpu, decoder):
    here = parlour.load(run := trained("chat")).predict(PROMPTS, decoder=decoder)
    with on_gpu():
        assert parlour.load(run).predict(PROMPTS, decoder=decoder) == here


@pytest.mark.parametrize(
    ("name", "decoder"), [("parse", "beam"), *(("chat", decoder) for decoder in DECODERS)]
)
def test_no_decoder_waits_for_the_gpu_at_each_token(trained, name, decoder):
    run, waits_by_step = trained(name), []
    with pretend_gpu() as gpu:
        model = parlour.load(run)
        start = model.start

        def watched(*given):
            stepper = start(*given)
            step = stepper.step
            stepper.step = lambda tokens: (waits_by_step.append(gpu.waits), step(tokens))[1]
            return stepper

        model.start = watched
        decoding = replace(model.decoding, decoder=decoder)
        model.n_best([(prompt, "") for prompt in PROMPTS * 4], decoding)
    assert len(waits_by_step) >= 16
    assert np.count_nonzero(np.diff(waits_by_step)) <= len(waits_by_step) / 5


def test_a_game_is_played_on_a_gpu(game_run, on_gpu):
    def play():
        game = parlour.load(game_run).start(seed=1)
        while game.question():
            game.answer("no")
        return game.ask("is it red?"), game.turns, game.guess()

    here = play()
    with on_gpu():
        assert play() == here


def test_pretrained_models_give_the_same_on_a_gpu(on_gpu):
    photo = Image.radial_gradient("L").convert("RGB")

    def outputs():
        reply = parlour.load("hf:distilbert/distilgpt2").predict(
            PROMPTS, decoder="beam", most_tokens=9
        )
        boxes = Detector("facebook/detr-resnet-50")(photo.resize((64, 4)), 0)[:1]
        looks = [
            photo_features(name)(photo) for name in ("microsoft/resnet-50", "timm/vgg16.tv_in1k")
        ]
        return reply, boxes[0].category, np.concatenate(looks)

    *here, features = outputs()
    with on_gpu():
        *there, features_there = outputs()
    assert there == here
    assert features_there == pytest.approx(features, abs=0.05)


@pytest.mark.parametrize("device", ["cuda:9", "gpu"])
def test_a_device_that_is_not_there_is_refused_before_a_run_is_made(parlour_, tmp_path, device):
    assert "--device" in parlour_.refuses(
        "train", "parse", "--device", device, "--out", tmp_path / "r"
    )
    assert not (tmp_path / "r").exists()
