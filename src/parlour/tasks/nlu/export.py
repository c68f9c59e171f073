"""Write a trained network as the files that serving reads."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from parlour.learn.learner import weights_of
from parlour.nlu.encoder import open_encoder
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.nlu.features import Featurizer
from parlour.nlu.model import CARD, GRAPH, WEIGHTS, ModelCard
from parlour.nlu.weights_file import save_weights

from .loss import stacked
from .network import Logits, NluNetwork


class _Positional(nn.Module):
    """The network, with the separate arguments that a graph has."""

    def __init__(self, network: NluNetwork, names: list[str]) -> None:
        super().__init__()
        self.network = network
        self.names = names

    def forward(self, *arrays: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(dict(zip(self.names, arrays, strict=True))))


def export(network: NluNetwork, card: ModelCard, folder: Path, exact: bool = False) -> None:
    """The graph holds no weights. It names them as inputs, which serving fills in.

    A short fine-tuning needs `exact`, or its small changes are rounded away.
    """
    encoder = open_encoder(card.encoder)
    folder.mkdir(exist_ok=True)
    save_weights(folder / WEIGHTS, encoder, weights_of(network), exact)
    (folder / CARD).write_text(card.model_dump_json() + "\n", encoding="utf-8")

    domain = DomainSchema("hat", "hat", [SlotSchema("colour", "colour", values=["red", "blue"])])
    turn = Featurizer([domain], encoder, {})("a red hat", [], "", Example.now)
    inputs = stacked([turn.arrays])
    axes = {name: list(range(1, array.ndim)) for name, array in inputs.items()}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Positional(network, list(inputs)),
            tuple(inputs.values()),
            folder / GRAPH,
            input_names=list(inputs),
            output_names=[f"{name}_logits" for name in Logits._fields],
            dynamic_axes=axes,
            opset_version=20,
            export_params=False,
            do_constant_folding=False,
            dynamo=False,
        )
