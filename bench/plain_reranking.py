"""The peer for stochastic beam search: one prompt at a time, on the same network.

Its beams step together, and it scores both candidates under one rival in one pass.
"""

import random

import torch

from parlour.corpora.vocabulary import END, SPECIAL, START
from parlour.nets.decoder import Encoded
from parlour.tasks.chat.glimpse import OPENING


def encode(model, prompt, said, beams):
    source = torch.tensor([[OPENING, *prompt, *said[:-1], END]])[..., None]
    encoded = model.network.encoder(source, torch.tensor([source.shape[1]]))
    parts = encoded.summary, encoded.states, encoded.lengths
    return Encoded(*(part.expand(beams, *part.shape[1:]) for part in parts))


def draw_segments(model, prompt, said, s):
    decoder, encoded = model.network.decoder, encode(model, prompt, said, 1)
    memory, keys = encoded.states[0], decoder.keys(encoded.states[0])
    beams, state = [([], 0.0)], decoder.first_state(encoded.summary, 1)
    for _ in range(s.segment):
        fed = torch.tensor([(said + tokens)[-1:] for tokens, _ in beams])
        output, state = decoder.lstm(decoder.embedding(fed), state)
        context = (output @ keys.T).softmax(-1) @ memory
        logits = decoder.output(decoder.blend(torch.cat([output, context], -1)).tanh())
        candidates = []
        for parent, ((tokens, total), odds) in enumerate(
            zip(beams, logits[:, 0].softmax(-1), strict=True)
        ):
            if tokens[-1:] == [END]:
                candidates.append((tokens, total, parent))
                continue
            drawn = torch.multinomial(odds, s.draws)
            gains = zip(drawn.tolist(), odds[drawn].log().tolist(), strict=True)
            candidates += [([*tokens, token], total + gain, parent) for token, gain in gains]
        weights = torch.tensor([total for _, total, _ in candidates]).softmax(0) + 1e-30
        kept = [candidates[i] for i in torch.multinomial(weights, s.sampled_beams)]
        beams, parents = [beam[:2] for beam in kept], [beam[2] for beam in kept]
        state = (state[0][:, parents], state[1][:, parents])
        if all(tokens[-1] == END for tokens, _ in beams):
            break
    return beams


def totals_under(model, prompt, said, segments):
    longest = max(map(len, segments))
    targets = torch.tensor([tokens + [-1] * (longest - len(tokens)) for tokens in segments])
    fed = torch.cat([torch.full((len(segments), 1), said[-1]), targets[:, :-1].clamp(min=0)], 1)
    logits = model.network.decoder(encode(model, prompt, said, len(segments)), fed)
    gains = logits.log_softmax(-1).gather(2, targets.clamp(min=0)[..., None])[..., 0]
    return (gains * (targets >= 0)).sum(1)


@torch.inference_mode()
def reply(model, turns, s):
    prompt, *rivals = (
        p.tolist() for p in model.subwords.prompts([turns, *random.sample(model.pool, s.rivals)])
    )
    said = [START]
    while said[-1] != END and len(said) <= s.most_tokens:
        segments, totals = zip(*draw_segments(model, prompt, said, s), strict=True)
        common = torch.stack([totals_under(model, rival, said, segments) for rival in rivals])
        said += segments[(torch.tensor(totals) - common.logsumexp(0)).argmax()]
    return model.subwords.text(token for token in said if token >= len(SPECIAL))
