"""The NLU's network: a BERT encoder that also reads flags and relations, and five small heads.

This is its only definition. Serving runs the ONNX graph that `export.py` traces from it.
Shapes: B turns, T tokens, G groups (no heading, then each heading), K candidates.
"""

import json
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from parlour.nlu.encoder import PretrainedEncoder
from parlour.nlu.evidence import FLAGS
from parlour.nlu.features import Relation
from parlour.nlu.labels import OPERATORS, SLOT_LABELS, TAGS, TURN_LABELS
from parlour.nlu.mentions.candidate import EVIDENCE
from parlour.nlu.weights_file import pretrained

HIDDEN = 256
PAIRED = 96
IMPOSSIBLE = -1e4
# Adam moves every parameter at about one speed, so one that is multiplied by a gain learns faster.
HEAD_GAIN = 5.0
FLAG_GAIN = 3.0
RELATION_GAIN = 30.0
_RARE = -4.0  # the logit that a label starts at


class Logits(NamedTuple):
    """The network's outputs."""

    turn: Tensor  # [B, TURN_LABELS]
    slots: Tensor  # [B, G, SLOT_LABELS]
    domains: Tensor  # [B, G], log probabilities
    accept: Tensor  # [B, K]
    operators: Tensor  # [B, K, OPERATORS]
    tags: Tensor  # [B, T, TAGS]
    links: Tensor  # [B, T, G]: whose value a token is


class Projection(nn.Module):
    """A linear layer stored as [in, out], the form that ONNX Runtime quantises."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs @ self.weight + self.bias


class HeadProjection(Projection):
    """One that starts from nothing, and so learns faster than the pretrained ones."""

    def __init__(self, inputs: int, outputs: int, bias: float = 0.0) -> None:
        super().__init__(inputs, outputs)
        nn.init.normal_(self.weight, std=inputs**-0.5 / HEAD_GAIN)
        nn.init.constant_(self.bias, bias / HEAD_GAIN)

    def forward(self, inputs: Tensor) -> Tensor:
        return super().forward(inputs) * HEAD_GAIN


class EncoderLayer(nn.Module):
    """BERT's layer, with a bias on attention."""

    def __init__(self, width: int, inner: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = Projection(width, width)
        self.key = Projection(width, width)
        self.value = Projection(width, width)
        self.merge = Projection(width, width)
        self.first_norm = nn.LayerNorm(width, eps=1e-12)
        self.expand = Projection(width, inner)
        self.contract = Projection(inner, width)
        self.second_norm = nn.LayerNorm(width, eps=1e-12)
        self.size = width // heads

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        def split(projected: Tensor) -> Tensor:
            return projected.reshape(states.shape[0], -1, self.heads, self.size).transpose(1, 2)

        scores = split(self.query(states)) @ split(self.key(states)).transpose(2, 3)
        attention = (scores * self.size**-0.5 + bias).softmax(-1)
        attended = (attention @ split(self.value(states))).transpose(1, 2).flatten(2)
        states = self.first_norm(states + self.merge(attended))
        expanded = functional.gelu(self.expand(states))
        output: Tensor = self.second_norm(states + self.contract(expanded))
        return output


class Heads(nn.Module):
    """From the encoder's states to the logits."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.turn_hidden = HeadProjection(2 * width, HIDDEN)
        self.turn = HeadProjection(HIDDEN, len(TURN_LABELS), _RARE)
        self.slot_hidden = HeadProjection(width, HIDDEN)
        self.slot_context = HeadProjection(HIDDEN, HIDDEN)
        self.slots = HeadProjection(HIDDEN, len(SLOT_LABELS), _RARE)
        self.domains = HeadProjection(HIDDEN, 1)
        self.tags = HeadProjection(width, len(TAGS))
        self.token_query = HeadProjection(width, PAIRED)
        self.group_key = HeadProjection(width, PAIRED)
        self.token_hidden = HeadProjection(width, HIDDEN)
        self.group_hidden = HeadProjection(HIDDEN, HIDDEN)
        self.value_query = HeadProjection(width, PAIRED)
        self.value_key = HeadProjection(HIDDEN, PAIRED)
        self.pair_hidden = HeadProjection(2 * PAIRED + len(EVIDENCE), HIDDEN)
        self.evidence = HeadProjection(len(EVIDENCE), 1)
        self.accept = HeadProjection(HIDDEN, 1, -2.0)
        self.operators = HeadProjection(HIDDEN, len(OPERATORS))

    def forward(self, states: Tensor, affinity: Tensor, inputs: dict[str, Tensor]) -> Logits:
        """`affinity` [B, T, G] is how like a column's cells each token is."""
        members = inputs["members"]  # [B, G, T]
        spans = inputs["spans"]  # [B, K, T]
        owners = inputs["owners"]  # [B, K, G]: each candidate's slot and domain
        sizes = members.sum(-1, keepdim=True)
        groups = members / sizes.clamp(min=1) @ states
        turn = functional.gelu(self.turn_hidden(torch.cat([states[:, 0], groups[:, 0]], -1)))
        slots = functional.gelu(self.slot_hidden(groups) + self.slot_context(turn)[:, None])

        is_domain = inputs["is_domain"]
        domains = (self.domains(slots)[..., 0] + IMPOSSIBLE * (1 - is_domain)).log_softmax(-1)
        queries = self.token_query(states)
        keys = self.group_key(groups)
        links = queries @ keys.transpose(1, 2) * PAIRED**-0.5 + affinity
        is_slot = sizes[..., 0].clamp(max=1) * (1 - is_domain)

        own_slot = owners * is_slot[:, None]
        own_state = own_slot @ slots
        pairs = [
            (spans @ queries) * (own_slot @ keys),
            self.value_query(inputs["values"] * 20) * self.value_key(own_state),
            inputs["evidence"] * 3,
        ]
        hidden = spans @ self.token_hidden(states) + self.group_hidden(own_state)
        hidden = functional.gelu(hidden + self.pair_hidden(torch.cat(pairs, -1)))
        accept = (self.accept(hidden) + self.evidence(pairs[-1]))[..., 0]
        accept = accept + (spans @ links * own_slot).sum(-1) / 2
        # A slot that several domains share belongs to the domain that the turn is about.
        accept = accept + (owners * (domains * is_domain)[:, None]).sum(-1)
        return Logits(
            turn=self.turn(turn),
            slots=self.slots(slots),
            domains=domains,
            accept=accept,
            operators=self.operators(hidden),
            tags=self.tags(states),
            links=links + IMPOSSIBLE * (1 - is_slot[:, None]),
        )


class NluNetwork(nn.Module):
    """Reads the arrays of `EncodedTurn`, stacked and padded with zeros."""

    def __init__(self, encoder: PretrainedEncoder) -> None:
        super().__init__()
        config = json.loads((encoder.folder / "config.json").read_text("utf-8"))
        width = config["hidden_size"]
        shape = (width, config["intermediate_size"], config["num_attention_heads"])
        depth = config["num_hidden_layers"]
        self.positions = nn.Parameter(torch.zeros(config["max_position_embeddings"], width))
        self.segments = nn.Parameter(torch.zeros(2, width))
        self.norm = nn.LayerNorm(width, eps=1e-12)
        self.layers = nn.ModuleList(EncoderLayer(*shape) for _ in range(depth))
        self.flags = nn.Parameter(torch.randn(len(FLAGS), width) * 0.005 / FLAG_GAIN)
        self.contents = nn.Parameter(torch.full([width], 0.2))
        self.affinity = nn.Parameter(torch.ones(1))
        self.relations = nn.Parameter(_first_biases(depth, shape[2]) / RELATION_GAIN)
        self.heads = Heads(width)
        for name, parameter in self.named_parameters():
            if (value := pretrained(encoder, name)) is not None:
                parameter.data = torch.from_numpy(value.copy())
        self.positions.requires_grad_(False)

    def forward(self, inputs: dict[str, Tensor]) -> Logits:
        words = inputs["words"]  # [B, T, width], the pretrained vectors, which stay as they are
        members = inputs["members"]  # [B, G, T]
        contents = inputs["contents"]  # [B, G, width]
        in_turn = members[:, 0, :, None]
        states = words + functional.embedding(inputs["positions"], self.positions)
        states = states + in_turn * self.segments[0] + (1 - in_turn) * self.segments[1]
        states = states + inputs["flags"] @ self.flags * FLAG_GAIN
        states = self.norm(states + members.transpose(1, 2) @ contents * self.contents)

        relations = (inputs["relations"][..., None] == torch.arange(len(Relation))).float()
        padding = IMPOSSIBLE * relations[:, None, :, :, Relation.PADDING.value]
        for number, layer in enumerate(self.layers):
            bias = (relations @ (self.relations[number] * RELATION_GAIN)).permute(0, 3, 1, 2)
            states = layer(states, bias + padding)
        affinity = words @ contents.transpose(1, 2) * self.affinity * 5
        logits: Logits = self.heads(states, affinity, inputs)
        return logits


def _first_biases(depth: int, heads: int) -> Tensor:
    """At first the turn and each heading mostly attend to themselves, as in pretraining."""
    biases = torch.zeros(depth, len(Relation), heads)
    biases[:, Relation.OTHER_HEADING] = -3
    biases[:, Relation.TURN_TO_HEADING] = -1
    for linked in Relation:
        if linked >= Relation.TO_ITS_NAME:
            biases[:, linked, ::2] = 1
    return biases
