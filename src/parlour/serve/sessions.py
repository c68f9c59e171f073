"""Every dialogue of a server: in memory while it is busy, and always in its model's store."""

from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool

from parlour.errors import InputError, unknown
from parlour.store.dialogues import StoreFull
from parlour.store.erasure import Erased, erase
from parlour.store.ledgers import Accept
from parlour.store.store import Store

from .backends import ServedModel
from .dialogue import Approval, ServedDialogue, no_such_dialogue
from .messages import Json, Opening, Refusal

MAX_IN_MEMORY = 1_000  # dialogues
MAX_DIALOGUES = 1_000_000


class Sessions:
    """Begins and finds dialogues. Only the event loop calls it."""

    def __init__(
        self,
        models: Sequence[ServedModel],
        accept: Accept | None = None,
        max_dialogues: int = MAX_DIALOGUES,
    ) -> None:
        self.models = {model.name: model for model in models}
        # One thread, so that an owner who counts places never gives one twice.
        self._approval = Approval(accept, ThreadPoolExecutor(1, "accept")) if accept else None
        self._max_dialogues = max_dialogues
        self._recent = OrderedDict[str, ServedDialogue]()
        # One that is in a turn must be found, with its lock, even once it is no longer recent.
        self._in_memory = WeakValueDictionary[str, ServedDialogue]()

    def model(self, name: str | None) -> ServedModel:
        """The model of this name, or the first."""
        if name is not None and name not in self.models:
            raise Refusal(404, unknown("run", name, self.models))
        return self.models[name or next(iter(self.models))]

    async def begin(self, opening: Opening, customer: str | None = None) -> Json:
        """Begin a dialogue. `customer` is an id that the caller has verified."""
        model = self.model(opening.run)
        store = _store_of(model)

        def begin() -> str:
            setup = model.backend.setup(opening)
            return store.dialogues.begin(setup, customer, self._max_dialogues)

        try:
            key = await model.run(begin)
        except StoreFull as error:
            raise Refusal(429, f"{error}; delete old ones, or raise --most-dialogues") from None
        dialogue = ServedDialogue(key, model, customer or None, self._approval)
        return await self._keep(key, dialogue).opening()

    async def find(self, key: str) -> ServedDialogue:
        """The dialogue that has this id."""
        return self._keep(key, self._in_memory.get(key) or await self._stored(key))

    async def forget(self, model: ServedModel, **which: Any) -> Erased:
        """Delete dialogues for good, from memory too. The keywords are those of `erase`."""
        try:
            return await run_in_threadpool(erase, _store_of(model).database, **which)
        finally:
            self._recent.clear()

    def _keep(self, key: str, dialogue: ServedDialogue) -> ServedDialogue:
        dialogue = self._in_memory.setdefault(key, dialogue)  # two requests may have looked at once
        self._recent[key] = dialogue
        self._recent.move_to_end(key)
        if len(self._recent) > MAX_IN_MEMORY:
            self._recent.popitem(last=False)
        return dialogue

    async def _stored(self, key: str) -> ServedDialogue:
        for model in self.models.values():
            if model.store and (stored := await model.run(model.store.dialogues.find, key)):
                return ServedDialogue(key, model, stored.customer, self._approval)
        raise no_such_dialogue()


def _store_of(model: ServedModel) -> Store:
    if not model.store:
        raise InputError(f"a {model.backend.kind} run holds no dialogues; use /api/predictions")
    return model.store
