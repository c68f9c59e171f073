"""A trained network, run by ONNX Runtime with its encoder in 8-bit integers."""

import hashlib
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime
from pydantic import BaseModel

from parlour.arrays import Array
from parlour.errors import InputError, malformed
from parlour.files import read_bytes
from parlour.places import cache_folder

from .encoder import ENCODER, PretrainedEncoder, open_encoder
from .features import EncodedTurn
from .weights_file import load_weights

SHIPPED = Path(__file__).parent / "weights"
IN_RUN = "nlu"  # the folder of a run that holds these files
CARD = "model.json"
GRAPH = "graph.onnx"
WEIGHTS = "weights.npz"
_PARAMETER = "network."  # how the names of the graph's weights begin


class ModelCard(BaseModel):
    """What a model needs beside its weights."""

    encoder: str = ENCODER
    temperatures: dict[str, float] = {}
    """What each head's logits are divided by, so that its probabilities are calibrated."""
    paraphrases: dict[str, list[str]] = {}


class NluModel:
    """Gives the logits of encoded turns. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        self.card = read_card(folder)
        self.encoder = open_encoder(self.card.encoder)
        self._session = open_session(_built(folder, self.encoder))
        self._heads = [own.name.removesuffix("_logits") for own in self._session.get_outputs()]

    def __call__(self, turn: EncodedTurn) -> dict[str, Array]:
        """One turn at a time, since 8-bit scales shared by a batch would let turns sway others."""
        inputs = {name: array[None] for name, array in turn.arrays.items()}
        outputs = zip(self._heads, self._session.run(None, inputs), strict=True)
        return {head: own[0] / self.card.temperatures.get(head, 1.0) for head, own in outputs}


def open_session(graph: Path) -> onnxruntime.InferenceSession:
    """Load a graph that has its weights in it, to run on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        graph,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # its kernel is the slower one
    )


def model_folder(run: Path | None) -> Path:
    """Where a run of `train nlu` keeps its model; with no run, the one that Parlour ships."""
    folder = SHIPPED if run is None else Path(run) / IN_RUN
    if not (folder / CARD).is_file():
        raise InputError(f"{run or folder} is not a finished run of `parlour train nlu`")
    return folder


def read_card(folder: Path) -> ModelCard:
    """Read a model's settings."""
    with malformed(f"{folder / CARD}: damaged"):
        return ModelCard.model_validate_json(read_bytes(folder / CARD))


@lru_cache(4)
def open_model(folder: Path) -> NluModel:
    """Load a model once for all the agents of a process."""
    return NluModel(folder)


def _built(folder: Path, encoder: PretrainedEncoder) -> Path:
    """The graph with its weights in it, which is made once and cached."""
    digest = hashlib.sha256(f"{encoder.folder} {onnxruntime.__version__}".encode())
    for name in (GRAPH, WEIGHTS):
        digest.update(read_bytes(folder / name))
    path = cache_folder() / f"nlu-{digest.hexdigest()[:16]}.onnx"
    if not path.exists():
        with TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            _build(folder, encoder, draft)
            draft.replace(path)
    return path


def _build(folder: Path, encoder: PretrainedEncoder, path: Path) -> None:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    model = onnx.load_from_string(read_bytes(folder / GRAPH))
    with malformed(f"{folder / WEIGHTS}: damaged"):
        parameters = load_weights(folder / WEIGHTS, encoder)
    for given in list(model.graph.input):
        if given.name.startswith(_PARAMETER):
            value = parameters[given.name.removeprefix(_PARAMETER)]
            model.graph.initializer.append(onnx.numpy_helper.from_array(value, given.name))
            model.graph.input.remove(given)
    # The quantiser otherwise logs advice to optimise first, which the session does anyway.
    onnx.helper.set_model_props(model, {"onnx.quant.pre_process": "onnxruntime.quant"})
    in_encoder = [node.name for node in model.graph.node if "/layers." in node.name]
    # Without the reduced range, processors that lack VNNI overflow in their sums.
    quantize_dynamic(
        model, path, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=in_encoder
    )
