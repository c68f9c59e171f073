"""Llama and its like, frozen for decoding on a CPU, in far fewer calls than the library's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention, silu

from .arithmetic import Linear, large_linear

FAMILY = ("llama", "mistral", "qwen2")
VARIANTS = ("sliding_window", "quantization_config")


def is_llama(config: Any) -> bool:
    """Tell whether `FrozenLlama` computes what a model with this config does."""
    is_variant = any(getattr(config, key, None) for key in VARIANTS)
    return config.model_type in FAMILY and config.hidden_act == "silu" and not is_variant


class FrozenLlama:
    """Reads many texts as one: its caller says which tokens each token follows."""

    def __init__(self, model: Any) -> None:
        """It takes the layers out of `model`, so that each is freed once it is copied."""
        body = model.model
        self.embedding = body.embed_tokens
        self.rotary = body.rotary_emb
        self.layers = [_Layer(body.layers.pop(0), model.config) for _ in range(len(body.layers))]
        self.norm = _rms_norm(body.norm)
        self.head = large_linear(model.lm_head.weight, model.lm_head.bias)

    def empty_cache(self, inputs: int, slots: int) -> Tensor:
        """Return [inputs, layers, key heads and then value heads, slots, head size]."""
        layer = self.layers[0]
        return torch.empty(inputs, len(self.layers), 2 * layer.key_heads, slots, layer.head_size)

    def read(self, tokens: Tensor, visible: Tensor, cache: Tensor) -> Tensor:
        """Return the tokens' last states, and write their keys and values in the last slots.

        `visible`, [inputs, tokens, slots], marks each token's own slot and those of its past.
        """
        states = self.embedding(tokens)
        positions = visible.sum(2) - 1
        cos, sin = (both.chunk(2, -1)[0] for both in self.rotary(states, positions))
        rotation = torch.complex(cos, sin)[:, :, None]
        mask = torch.where(visible, 0.0, -torch.inf).repeat(1, self.layers[0].group, 1)[:, None]
        for layer, own_cache in zip(self.layers, cache.unbind(1), strict=True):
            states += layer.attend(states, rotation, mask, own_cache)
            states += layer.feed_forward(states)
        return states

    def log_probs(self, states: Tensor) -> Tensor:
        """Return the next token's log-probabilities."""
        return self.head(self.norm(states)).log_softmax(-1)


class _Layer:
    def __init__(self, layer: Any, config: Any) -> None:
        attention = layer.self_attn
        self.heads = config.num_attention_heads
        self.key_heads = config.num_key_value_heads
        self.group = self.heads // self.key_heads
        self.head_size = attention.head_dim
        self.attention_norm = _rms_norm(layer.input_layernorm)
        self.feed_forward_norm = _rms_norm(layer.post_attention_layernorm)

        # RoPE turns unit i of a head with unit i + size / 2. Side by side, they are a complex
        # number, and the turn is one product.
        units = torch.arange((self.heads + 2 * self.key_heads) * self.head_size)
        turned, values = units.tensor_split([-self.key_heads * self.head_size])
        order = torch.cat([turned.view(-1, 2, self.head_size // 2).mT.flatten(), values])
        self.qkv = _joined(attention.q_proj, attention.k_proj, attention.v_proj, order=order)
        self.output = large_linear(attention.o_proj.weight, attention.o_proj.bias)
        self.gate_and_up = _joined(layer.mlp.gate_proj, layer.mlp.up_proj)
        self.down = large_linear(layer.mlp.down_proj.weight, layer.mlp.down_proj.bias)

    def attend(self, states: Tensor, rotation: Tensor, mask: Tensor, cache: Tensor) -> Tensor:
        inputs, tokens, _ = states.shape
        qkv = self.qkv(self.attention_norm(states)).view(inputs, tokens, -1, self.head_size)
        qkv.view(torch.complex64)[:, :, : -self.key_heads].mul_(rotation)
        queries, keys_and_values = qkv.transpose(1, 2).tensor_split([self.heads], 1)
        cache[:, :, -tokens:] = keys_and_values

        # Heads that share a key head ask it together, so that keys are not copied for each.
        queries = queries.reshape(inputs, self.key_heads, -1, self.head_size)
        keys, values = cache.chunk(2, 1)
        found = scaled_dot_product_attention(queries, keys, values, mask)
        by_token = found.unflatten(2, (self.group, tokens)).permute(0, 3, 1, 2, 4)
        return self.output(by_token.flatten(2))

    def feed_forward(self, states: Tensor) -> Tensor:
        gate, up = self.gate_and_up(self.feed_forward_norm(states)).chunk(2, -1)
        return self.down(silu(gate).mul_(up))


def _rms_norm(layer: Any) -> Callable[[Tensor], Tensor]:
    """Return the layer in NumPy. Torch would spend most of its time waking threads."""
    gain = layer.weight.numpy(force=True)
    epsilon = layer.variance_epsilon

    def normalised(states: Tensor) -> Tensor:
        rows = states.numpy()
        mean_square = np.vecdot(rows, rows)[..., None] / len(gain)
        return torch.from_numpy(rows * (mean_square + epsilon) ** -0.5 * gain)

    return normalised


def _joined(*layers: nn.Linear, order: Tensor | slice = slice(None)) -> Linear:
    """Return one layer for several that read the same input."""
    weight = torch.cat([layer.weight for layer in layers])[order]
    has_bias = layers[0].bias is not None
    bias = torch.cat([layer.bias for layer in layers])[order] if has_bias else None
    return large_linear(weight, bias)
