"""Which Hugging Face models can chat, tried on tiny random ones."""

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from parlour import InputError
from parlour.tasks.chat.hub import HubTalker

WORDS = ["<unk>", "<text_end>", "<turn_end>", "user", "assistant", "hello", "there"]
TEXT_END, TURN_END = 1, 2
TEMPLATE = (
    "{% for message in messages %}{{ message.role }} {{ message.content }} <turn_end> {% endfor %}"
    "{% if add_generation_prompt %}assistant {% endif %}"
)
TINY = {"vocab_size": len(WORDS), "hidden_size": 16, "intermediate_size": 16}
TINY |= {"num_hidden_layers": 2, "num_attention_heads": 2, "eos_token_id": TEXT_END}
SEQ2SEQ = {"vocab_size": len(WORDS), "d_model": 16, "encoder_layers": 1, "decoder_layers": 1}


def saved(folder, config, auto_class=transformers.AutoModelForCausalLM):
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<text_end>", chat_template=TEMPLATE
    )
    tokenizer.save_pretrained(folder)
    model = auto_class.from_config(config).eval()
    model.save_pretrained(folder)
    return model


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [("bart", SEQ2SEQ), ("blenderbot", SEQ2SEQ), ("t5", {"d_model": 16, "num_layers": 1})],
)
def test_an_encoder_decoder_is_refused_by_its_config(tmp_path, kind, sizes):
    transformers.AutoConfig.for_model(kind, **sizes).save_pretrained(tmp_path)
    with pytest.raises(InputError, match=f"cannot chat: {kind} is an encoder-decoder"):
        HubTalker(str(tmp_path))


@pytest.mark.parametrize("kind", ["rwkv", "bert"])
def test_a_model_with_no_cache_is_refused_when_it_is_loaded(tmp_path, kind):
    saved(tmp_path, transformers.AutoConfig.for_model(kind, **TINY))
    with pytest.raises(InputError, match=r"cannot chat: \w+ keeps no key-value cache"):
        HubTalker(str(tmp_path))


def test_a_model_that_ignores_its_positions_is_refused(tmp_path):
    torch.manual_seed(0)
    saved(tmp_path, transformers.BartConfig(**SEQ2SEQ, decoder_ffn_dim=16, init_std=0.5))
    with pytest.raises(InputError, match="answers otherwise in a padded batch"):
        HubTalker(str(tmp_path))


def test_a_checkpoint_with_no_output_layer_is_refused(tmp_path):
    saved(tmp_path, transformers.LlamaConfig(**TINY))
    weights = load_file(tmp_path / "model.safetensors")
    del weights["lm_head.weight"]
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match=r"its weights lack lm_head\.weight"):
        HubTalker(str(tmp_path))


@torch.no_grad()
def test_perplexity_ends_a_reply_as_the_template_does(tmp_path):
    config = transformers.LlamaConfig(**TINY | {"eos_token_id": [TEXT_END, TURN_END]})
    model = saved(tmp_path, config)
    talker = HubTalker(str(tmp_path))
    whole = "user hello <turn_end> assistant hello there <turn_end>"
    tokens = torch.tensor([WORDS.index(word) for word in whole.split()])
    log_probs = model(tokens[None, :-1]).logits[0].log_softmax(-1).gather(1, tokens[1:, None])
    ((loss, count),) = talker.losses([["hello"]], ["hello there"])
    assert (loss, count) == (pytest.approx(-log_probs[-3:].sum().item(), abs=1e-4), 3)
    assert set(talker.ends) == {TEXT_END, TURN_END}
