import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from parlour.nlu.encoder import open_encoder

WIDTH = 48


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A corner of the real encoder's first layer."""
    folder = tmp_path_factory.mktemp("encoder")
    real = open_encoder().folder
    tensors = {}
    for name, tensor in load_file(real / "model.safetensors").items():
        if name.startswith(("embeddings.", "encoder.layer.0.")):
            corner = [slice(WIDTH if size in (384, 1536) else None) for size in tensor.shape]
            tensors[name] = np.ascontiguousarray(tensor[tuple(corner)])
    save_file(tensors, folder / "model.safetensors")
    config = json.loads((real / "config.json").read_text())
    config |= {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1}
    (folder / "config.json").write_text(json.dumps(config | {"num_attention_heads": 2}))
    shutil.copy(real / "tokenizer.json", folder)
    return folder
