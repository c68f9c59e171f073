import pytest
import torch
from transformers import AutoModelForCausalLM

import parlour
from parlour.decode.settings import Decoding

NAMES = ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]
PROMPTS = ["What is the capital of France? Answer in one word.", "Hi", "Tell me of the sea 🌊"]


@pytest.fixture(scope="module", params=NAMES)
def models(request):
    theirs = AutoModelForCausalLM.from_pretrained(request.param, dtype=torch.float32)
    return parlour.load(f"hf:{request.param}"), theirs


def prompt_tokens(tokenizer, prompt):
    if not tokenizer.chat_template:
        return tokenizer(prompt, return_tensors="pt")
    messages = [{"role": "user", "content": prompt}]
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")


def test_greedy_in_a_batch_equals_generate_alone(models):
    ours, theirs = models
    found = ours.decode([[prompt] for prompt in PROMPTS], Decoding("greedy", most_tokens=12), 0)
    for prompt, (reply,) in zip(PROMPTS, found, strict=True):
        given = prompt_tokens(ours.tokenizer, prompt)
        said = theirs.generate(**given, do_sample=False, max_new_tokens=12)[0]
        assert [*reply.tokens, *ours.ends[: reply.ended]] == said[
            given["input_ids"].shape[1] :
        ].tolist()


@pytest.mark.parametrize("decoder", ["beam", "stochastic-beam"])
@torch.no_grad()
def test_the_cache_follows_the_beams(models, decoder):
    ours, theirs = models
    decoding = Decoding(decoder, beam=3, most_tokens=7, segment=3, rivals=2)
    found = ours.decode([[prompt] for prompt in PROMPTS[:2]], decoding, 0)
    for prompt, (reply,) in zip(PROMPTS, found, strict=False):
        said = torch.tensor([[*reply.tokens, *ours.ends[: reply.ended]]])
        whole = torch.cat([prompt_tokens(ours.tokenizer, prompt)["input_ids"], said], 1)
        log_probs = theirs(whole).logits[0, -said.shape[1] - 1 : -1].log_softmax(-1)
        assert reply.log_probability == pytest.approx(
            log_probs.gather(1, said.T).sum().item(), abs=1e-2
        )


def test_odd_prompts_fit_and_stay_text(models):
    ours, _ = models
    assert all(
        1 <= len(ours.numbers(turns)) <= 1024 for turns in ([""], ["好" * 3000], ["a b " * 40] * 41)
    )
    marks = ours.tokenizer.eos_token * 3
    assert list(ours.numbers([f"a{marks}b"])).count(ours.ends[0]) == list(
        ours.numbers(["a"])
    ).count(ours.ends[0])


def test_the_commands_take_a_hub_model(parlour_, data):
    name, short = f"hf:{NAMES[0]}", ["--most-tokens", 4]
    assert len(parlour_("predict", name, "Once", "", "--decoder", "sample", *short)["outputs"]) == 2
    scores = parlour_("eval", name, "--data", data / "reddit", "-n", 4, *short)
    assert scores["n"] == 4 and 10 < scores["perplexity"] < 2000
    assert "cannot be had" in parlour_.refuses("predict", f"hf:{data / 'reddit'}", "Hello")
