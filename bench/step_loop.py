"""The peer where JoeyNMT does not apply: the same models as plain PyTorch step loops."""

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class StepLoop(nn.Module):
    def __init__(self, name, task):
        super().__init__()
        recipe, self.name = task.recipe, name
        width, vocabulary = recipe.width, task.network.decoder.output.out_features
        self.embedding, self.dropout = nn.Embedding(vocabulary, width), nn.Dropout(recipe.dropout)
        self.cells = nn.ModuleList(nn.LSTMCell(width, width) for _ in range(recipe.layers))
        self.output = nn.Linear(width, vocabulary)
        if name == "parse":
            self.words = nn.Embedding(len(task.facets), width)
            self.encoder = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
            self.keys, self.blend = nn.Linear(width, width), nn.Linear(2 * width, width)
        elif name == "caption":
            self.encoder = nn.Linear(task.lexicon["features"], width)
        else:
            self.encoder = nn.Conv1d(120, width, 2 * recipe.context + 1, padding=recipe.context)
        if name != "speech":
            self.bridge = nn.Linear(width, 2 * width)

    def encode(self, sources, lengths):
        """What every step reads, and the first state."""
        if self.name == "speech":
            zeros = torch.zeros(len(sources), self.embedding.embedding_dim)
            return [self.encoder(sources.mT).mT.relu()], [(zeros, zeros)] * len(self.cells)
        if self.name == "caption":
            summary = self.encoder(sources[:, 0]).relu()
            return [summary], [self.bridge(summary).chunk(2, -1)]
        embedded = self.dropout(self.words(sources).sum(2))
        states, (last, _) = self.encoder(pack_padded_sequence(embedded, lengths, True, False))
        states = pad_packed_sequence(states, batch_first=True)[0]
        padding = torch.arange(states.shape[1]) >= lengths[:, None]
        first = self.bridge(torch.cat([*last], -1)).chunk(2, -1)
        return [states, self.keys(states), padding], [first]

    def step(self, seen, state, tokens):
        output, new_state = self.embedding(tokens), []
        output = self.dropout(output if self.name == "parse" else output + seen[0])
        for cell, before in zip(self.cells, state, strict=True):
            new_state.append(cell(output, before))
            output = new_state[-1][0]
        if self.name == "parse":
            states, keys, padding = seen
            scores = (output[:, None] @ keys.mT).masked_fill(padding[:, None], -torch.inf)
            output = self.blend(torch.cat([output, (scores.softmax(-1) @ states)[:, 0]], -1)).tanh()
        return self.output(self.dropout(output)), new_state

    def loss(self, batch, epsilon):
        (seen, state), logits = self.encode(*batch.sources), []
        frames = seen[0].unbind(1) if self.name == "speech" else None
        for step, tokens in enumerate(batch.fed.T):
            if step and (own := torch.rand(len(tokens)) >= epsilon).any():
                odds = logits[-1].detach()[own].float().softmax(-1)
                tokens = tokens.masked_scatter(own, torch.multinomial(odds, 1))
            output, state = self.step([frames[step]] if frames else seen, state, tokens)
            logits.append(output)
        stacked = torch.stack(logits, 1).flatten(0, 1)
        return nn.functional.cross_entropy(stacked, batch.targets.flatten(), ignore_index=-1)

    @torch.inference_mode()
    def beam_search(self, sources, lengths, beam, steps):
        """Batched over inputs and beams, for a fixed number of steps."""
        seen, state = self.encode(sources, lengths)
        inputs = len(sources)
        rows = torch.arange(inputs).repeat_interleave(beam)
        seen, state = [part[rows] for part in seen], [(h[rows], c[rows]) for h, c in state]
        said, totals = torch.ones(inputs * beam, 1, dtype=torch.long), torch.zeros(inputs, beam)
        totals[:, 1:] = -torch.inf
        for step in range(steps):
            now = [seen[0][:, step]] if self.name == "speech" else seen
            logits, state = self.step(now, state, said[:, -1])
            candidates = (totals.view(-1, 1) + logits.log_softmax(-1)).view(inputs, -1)
            totals, chosen = candidates.topk(beam)
            rows = (chosen // logits.shape[1] + beam * torch.arange(inputs)[:, None]).flatten()
            said = torch.cat([said[rows], chosen.view(-1, 1) % logits.shape[1]], 1)
            state = [(h[rows], c[rows]) for h, c in state]
        return said[::beam].tolist()
