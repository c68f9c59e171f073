"""The widget's routes. A visitor has no secret but their dialogue's id, and sees no acts."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from .access import Access
from .backends.concierge import ConciergeBackend
from .dialogue import ServedDialogue
from .messages import Json, Name, Opening, Refusal, Text, Turn
from .monitoring import Metrics
from .rates import RateLimit
from .sessions import Sessions
from .visitor_view import shown_bookings, shown_reply, shown_turn

BEGINNING_COST = 9  # more requests that a new dialogue counts as, since it stays in the store


class VisitorOpening(BaseModel):
    model_config = ConfigDict(extra="forbid")
    run: Name | None = Field(default=None, description="The first that is served, if left out")
    customer: Annotated[str, Field(max_length=4_000)] | None = Field(
        default=None, description="The host site's id for this customer, as a signed JWT"
    )


class VisitorTurn(BaseModel):
    """Words alone: acts would book with no read-back."""

    model_config = ConfigDict(extra="forbid")
    text: Text
    request_id: Name | None = None
    after: int | None = Field(default=None, ge=0)


def visitor_routes(sessions: Sessions, access: Access, metrics: Metrics) -> APIRouter:
    """The routes under /widget, which are shut until a site is allowed to show the widget."""
    limit = RateLimit(access.visitor_rate, seconds=60)

    async def admit(request: Request) -> None:
        if not access.origins or request.headers.get("origin") not in (None, *access.origins):
            raise Refusal(403, "this site is not among those of --allow-origin")
        limit.charge(request.scope)

    def agent_of(run: str | None) -> ConciergeBackend:
        is_served = run is None or run in sessions.models
        backend = sessions.model(run).backend if is_served else None
        if not isinstance(backend, ConciergeBackend):
            raise Refusal(404, "no table's agent has that name")
        return backend

    async def find(key: str) -> ServedDialogue:
        dialogue = await sessions.find(key)
        agent_of(dialogue.model.name)
        return dialogue

    router = APIRouter(prefix="/widget", tags=["visitors"], dependencies=[Depends(admit)])

    @router.post("/dialogues/{dialogue}/turns")
    async def say(dialogue: str, turn: VisitorTurn) -> JSONResponse:
        """The reply's `text` and `cards`, whether it `awaits_yes`, and the `bookings` after it."""
        found = await find(dialogue)
        reply = await found.take(Turn(**turn.model_dump()))
        metrics.count_turn(found.model.name, reply)
        bookings = shown_bookings(await found.bookings())
        world = agent_of(found.model.name).agent.world
        return JSONResponse(shown_reply(world, reply) | {"bookings": bookings})

    @router.post("/dialogues")
    async def begin(request: Request, opening: VisitorOpening | None = None) -> Json:
        """Whoever has the id holds the dialogue."""
        opening = opening or VisitorOpening()
        agent_of(opening.run)
        customer = access.customer_in(opening.customer) if opening.customer else None
        limit.charge(request.scope, BEGINNING_COST)
        begun = await sessions.begin(Opening(run=opening.run), customer)
        return await read(begun["id"])

    @router.get("/dialogues/{dialogue}")
    async def read(dialogue: str) -> Json:
        """The agent's `name` and `greeting`, `examples` of what to say, `turns` and `bookings`."""
        found = await find(dialogue)
        history = await found.history()
        backend = agent_of(history["run"])
        return {
            "id": dialogue,
            "name": backend.agent.name,
            "greeting": history["text"],
            "examples": backend.describe()["examples"],
            "turns": [shown_turn(backend.agent.world, turn) for turn in history["turns"]],
            "bookings": shown_bookings(history["bookings"]),
        }

    @router.delete("/dialogues/{dialogue}/bookings/{reference}")
    async def cancel(dialogue: str, reference: str) -> Json:
        """Cancel one of the dialogue's bookings, and give the dialogue as it then is."""
        found = await find(dialogue)
        await found.cancel(reference.upper())
        return await read(dialogue)

    return router
