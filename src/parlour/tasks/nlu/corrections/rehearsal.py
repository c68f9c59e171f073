"""The loss of a short fine-tuning: learn the corrections, and read other turns just as before.

On the other turns, the targets are the starting network's own probabilities (distillation), so
they cause no change of their own and only hold back what the corrections would spoil.
"""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from parlour.errors import InputError
from parlour.nlu.encoder import open_encoder
from parlour.nlu.example import Example
from parlour.nlu.features import MAX_TOKENS, EncodedTurn, Featurizer
from parlour.nlu.model import ModelCard

from ..generated import generate
from ..loss import losses, stacked
from ..network import Logits, NluNetwork
from ..targets import Targets
from .rewording import reworded

PARTS = 3  # of a batch: corrections, familiar turns, and turns about invented tables
REHEARSAL_WEIGHT = 4.0
KEPT_CHANGE = 0.75  # of each weight's; going back part of the way undoes most forgetting


class Rehearsal:
    """Each batch and its random draws are derived from the seed and the update number."""

    def __init__(
        self,
        network: NluNetwork,
        card: ModelCard,
        corrections: Sequence[Example],
        familiar: Sequence[Sequence[Example]],
        seed: int,
    ) -> None:
        """`familiar` has sources of turns about the owner's tables, which get equal shares."""
        self._network = network
        self._teacher = deepcopy(network).requires_grad_(False)
        self._encoder = open_encoder(card.encoder)
        self._paraphrases = card.paraphrases
        self._corrections = [own for own in corrections if own.acts and self._fits(own)]
        if not self._corrections:
            raise InputError(f"no turn has `means` and at most {MAX_TOKENS} tokens")
        self._familiar = [source for source in familiar if source]
        self._seed = seed
        # A large table is slow to index, so each of the owner's is indexed once.
        own = (example for source in (corrections, *familiar) for example in source)
        schemas = {id(example.domains): example for example in own}
        self._featurizers = {key: self._featurizer(example) for key, example in schemas.items()}

    def loss(self, update: int, batch: int) -> Tensor:
        """The batch's parts are padded apart, since their lengths differ."""
        rng = Random(f"{self._seed} {update}")
        count = max(1, batch // PARTS)
        numbers = range(update * count, (update + 1) * count)
        corrections = [self._corrections[number % len(self._corrections)] for number in numbers]
        familiar = [rng.choice(rng.choice(self._familiar)) for _ in numbers if self._familiar]
        invented = generate(count, rng.getrandbits(32))
        learning = self._error([reworded(example, rng) for example in corrections])
        return learning + REHEARSAL_WEIGHT * (self._drift(familiar) + self._drift(invented))

    def blended(self) -> NluNetwork:
        """The network to keep: between the starting one and the trained one."""
        blend = deepcopy(self._teacher)
        for start, end in zip(blend.parameters(), self._network.parameters(), strict=True):
            start.lerp_(end.detach(), KEPT_CHANGE)
        return blend

    def encode(self, example: Example) -> EncodedTurn:
        """Encode a turn as serving does."""
        featurizer = self._featurizers.get(id(example.domains)) or self._featurizer(example)
        return featurizer(example.text, example.system_acts, example.domain, example.now)

    def _featurizer(self, example: Example) -> Featurizer:
        return Featurizer(example.domains, self._encoder, self._paraphrases)

    def _error(self, examples: Sequence[Example]) -> Tensor:
        turns = [self.encode(example) for example in examples]
        targets = [Targets(*pair).arrays() for pair in zip(examples, turns, strict=True)]
        logits = self._network(stacked([turn.arrays for turn in turns]))
        return torch.stack(list(losses(logits, stacked(targets)).values())).sum()

    def _drift(self, examples: Iterable[Example]) -> Tensor:
        arrays = [self.encode(example).arrays for example in examples if self._fits(example)]
        if not arrays:
            return torch.zeros(())
        inputs = stacked(arrays)
        return _divergence(self._network(inputs), self._teacher(inputs), inputs) / len(arrays)

    def _fits(self, example: Example) -> bool:
        """Whether the network reads the turn in one piece."""
        return len(self._encoder.tokenizer.encode(example.text)) <= MAX_TOKENS


def _divergence(ours: Logits, taught: Logits, inputs: dict[str, Tensor]) -> Tensor:
    """The Kullback-Leibler divergence of each head, where its output is used."""
    in_turn = inputs["members"][:, 0]  # [B, T]
    is_heading = inputs["members"].amax(-1)  # [B, G]
    is_value = 1 - taught.tags.softmax(-1)[..., 0]  # [B, T]
    terms = [
        _binary(ours.turn, taught.turn),
        _binary(ours.slots, taught.slots) * is_heading[..., None],
        _binary(ours.accept, taught.accept),
        _categorical(ours.domains, taught.domains),
        _categorical(ours.operators, taught.operators) * taught.accept.sigmoid(),
        _categorical(ours.tags, taught.tags) * in_turn,
        _categorical(ours.links, taught.links) * in_turn * is_value,
    ]
    return torch.stack([term.sum() for term in terms]).sum()


def _binary(ours: Tensor, taught: Tensor) -> Tensor:
    zero = torch.zeros_like(taught)
    return _categorical(torch.stack([ours, zero], -1), torch.stack([taught, zero], -1))


def _categorical(ours: Tensor, taught: Tensor) -> Tensor:
    pointwise = functional.kl_div(
        ours.log_softmax(-1), taught.log_softmax(-1), reduction="none", log_target=True
    )
    return pointwise.sum(-1)
