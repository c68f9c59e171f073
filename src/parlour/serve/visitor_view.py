"""What a visitor is shown of a turn and a booking: words and cards, and no acts."""

import unicodedata

from parlour.dialogue.acts import Intent
from parlour.store.bookings import REPLACED
from parlour.world.spec import Slot
from parlour.world.world import World

from .messages import Json

MAX_CARDS = 5
MAX_CARD_CELLS = 5


def shown_turn(world: World, turn: Json) -> Json:
    """A turn in acts, such as a press of Cancel, has no words of the customer's."""
    return {"said": turn["user"].get("text", ""), **shown_reply(world, turn["agent"])}


def shown_reply(world: World, reply: Json) -> Json:
    """Its words, a card for each of the first matches, and whether it reads a booking back."""
    return {
        "text": reply["text"],
        "cards": _cards(world, reply),
        "awaits_yes": any(intent == Intent.READ_BACK for intent, *_ in reply["acts"]),
    }


def shown_bookings(bookings: list[Json]) -> list[Json]:
    """One that was changed is shown only as it now is."""
    return [
        {key: booking[key] for key in ("reference", "status", "name", "details")}
        for booking in bookings
        if booking["status"] != REPLACED
    ]


def _cards(world: World, reply: Json) -> list[Json]:
    """The cells that the turn spoke of are chosen first, then prices, and ids last."""
    matches = reply["matches"]
    domain = world.spec.domains.get(matches.get("domain", ""))
    if not domain:
        return []
    spoken_of = {slot for _, _, slot, _ in [*reply["understood"], *reply["acts"]]}

    def rank(name: str) -> tuple[bool, ...]:
        slot = domain.slots[name]
        return slot.act not in spoken_of, not _is_price(slot), name.lower().endswith("id")

    ranked = [domain.slots[name].header or name for name in sorted(domain.columns, key=rank)]
    key = matches.get("key", "")
    return [_card(row, key, ranked) for row in matches["rows"][:MAX_CARDS]]


def _card(row: dict[str, str], key: str, ranked: list[str]) -> Json:
    chosen = [column for column in ranked if row.get(column) and column != key][:MAX_CARD_CELLS]
    cells = [[column, cell] for column, cell in row.items() if column in chosen]
    return {"title": row.get(key, ""), "cells": cells}


def _is_price(slot: Slot) -> bool:
    return any(unicodedata.category(sign) == "Sc" for sign in slot.unit)
