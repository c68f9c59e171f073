"""JoeyNMT's recurrent model at the size of our parser. It has no scheduled sampling."""

from types import SimpleNamespace

import torch
from joeynmt.model import build_model
from joeynmt.search import beam_search
from joeynmt.vocabulary import Vocabulary

MARKS = {"unk": "<unk>", "pad": "<pad>", "bos": "<s>", "eos": "</s>"}
PAD, SHIFT = 1, len(MARKS)


def vocabulary(size):
    tokens = {f"{name}_token": mark for name, mark in MARKS.items()}
    ids = {f"{name}_id": number for number, name in enumerate(MARKS)}
    marks = SimpleNamespace(**tokens, **ids, sep_token=None, lang_tags=[])
    return Vocabulary(list(map(str, range(size))), marks)


class Joey(torch.nn.Module):
    def __init__(self, task):
        super().__init__()
        width, dropout = task.recipe.width, task.recipe.dropout
        shared = {"rnn_type": "lstm", "embeddings": {"embedding_dim": width, "dropout": dropout}}
        shared |= {"type": "recurrent", "num_layers": 1}
        decoder = {"attention": "luong", "input_feeding": False, "hidden_dropout": dropout}
        config = {
            "encoder": shared | {"hidden_size": width // 2, "bidirectional": True},
            "decoder": shared | decoder | {"hidden_size": width},
        }
        self.model = build_model(
            config, vocabulary(len(task.facets)), vocabulary(len(task.symbols))
        )
        self.model.loss_function = ("crossentropy", 0.0)

    def _sorted(self, sources, lengths):
        lengths, order = lengths.sort(descending=True)
        mask = (torch.arange(sources.shape[1]) < lengths[:, None])[:, None]
        return order, {"src": sources[order, :, 0] + SHIFT, "src_length": lengths, "src_mask": mask}

    def loss(self, batch, epsilon):
        order, source = self._sorted(*batch.sources)
        real = batch.targets[order] >= 0
        target = torch.where(real, batch.targets[order] + SHIFT, PAD)
        fed = batch.fed[order] + SHIFT
        total = self.model("loss", **source, trg=target, trg_input=fed, trg_mask=real[:, None])[0]
        return total / real.sum()

    @torch.inference_mode()
    def beam_search(self, sources, lengths, beam, steps):
        _, source = self._sorted(sources, lengths)
        states, last, _, _ = self.model("encode", **source)
        given = (self.model, beam, states, last, source["src_mask"], steps)
        return beam_search(*given, alpha=0, min_output_length=steps)[0]
