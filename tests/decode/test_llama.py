"""Our own forward pass and shared cache, against the library's, on tiny random models."""

import copy

import numpy as np
import pytest
import torch
import transformers

from parlour.decode import llama
from parlour.decode.causal import CausalModel
from parlour.nets.arithmetic import large_linear
from parlour.nets.llama import is_llama

WORDS = 11
TINY = {"vocab_size": WORDS, "hidden_size": 32, "intermediate_size": 24, "num_hidden_layers": 2}
TINY |= {"num_attention_heads": 4, "num_key_value_heads": 2}
SCALED = {"rope_type": "yarn", "rope_theta": 100.0, "factor": 4.0}
CONFIGS = {
    "llama": transformers.LlamaConfig(**TINY, tie_word_embeddings=True),
    "biased": transformers.LlamaConfig(**TINY, attention_bias=True, mlp_bias=True, head_dim=6),
    "scaled": transformers.LlamaConfig(**TINY, rope_parameters=SCALED),
    "mistral": transformers.MistralConfig(**TINY, sliding_window=None),
    "qwen2": transformers.Qwen2Config(**TINY),
}


@pytest.fixture(params=CONFIGS)
def models(request):
    config = CONFIGS[request.param]
    assert is_llama(config)
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    for weight in model.parameters():
        weight.copy_(torch.randn_like(weight).mul(0.4).bfloat16())
    return llama.CausalLlama(copy.deepcopy(model), (0,)), CausalModel(model, (0,))


@pytest.mark.parametrize(
    "prompts", [[[4]], [[3, 4, 5], [3, 4, 5]], [[3, 4, 5, 6, 7], [3, 4], [3, 9]]]
)
@torch.inference_mode()
def test_each_beam_sees_its_own_past_and_no_other(models, prompts, monkeypatch):
    monkeypatch.setattr(llama, "SPARE_STEPS", 1)
    ours, theirs = models
    rng = np.random.default_rng(0)
    stepper = ours.start([*map(np.array, prompts)])
    texts = [[prompt] for prompt in prompts]
    for step in range(9):
        found = stepper.step(torch.tensor([[text[-1] for text in own] for own in texts]))
        wanted = [theirs.log_probs(torch.tensor(text), 1) for own in texts for text in own]
        torch.testing.assert_close(found.flatten(0, 1), torch.cat(wanted), atol=1e-4, rtol=0)

        inputs = np.arange(step == 4 and len(texts) > 1, len(texts))
        beams = rng.integers(len(texts[0]), size=(len(inputs), rng.integers(1, 6)))
        stepper.reorder(torch.from_numpy(inputs), torch.from_numpy(beams))
        texts = [
            [[*texts[index][beam], rng.integers(WORDS)] for beam in own]
            for index, own in zip(inputs, beams, strict=True)
        ]


@torch.inference_mode()
def test_a_known_text_scores_the_same(models):
    ours, theirs = models
    tokens = torch.arange(20) % WORDS
    wanted = theirs.log_probs(tokens, 15)
    torch.testing.assert_close(ours.log_probs(tokens, 15), wanted, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    "config",
    [
        transformers.MistralConfig(sliding_window=4),
        transformers.Qwen2Config(use_sliding_window=True),
        transformers.LlamaConfig(hidden_act="gelu"),
        transformers.GPT2Config(),
    ],
)
def test_other_models_are_left_to_the_library(config):
    assert not is_llama(config)


@pytest.mark.parametrize("published_in", [torch.bfloat16, torch.float16, torch.float32])
@pytest.mark.parametrize("rows", [1, 40])
def test_a_large_layer_loses_no_precision(published_in, rows):
    torch.manual_seed(0)
    weight = torch.randn(70, 50).to(published_in).float()
    inputs = torch.randn(rows, 50)
    found = large_linear(weight, None)(inputs)
    torch.testing.assert_close(found, inputs @ weight.T, atol=2e-5, rtol=0)
