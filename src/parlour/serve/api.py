"""The routes for programs and for the page: dialogues in text or in acts, and predictions."""

from typing import Annotated

from fastapi import APIRouter, Header, Request
from fastapi.responses import JSONResponse

from .guard import require_owner
from .messages import Json, Name, Opening, Prediction, Turn, TurnReply
from .monitoring import Metrics
from .sessions import Sessions


def api_routes(sessions: Sessions, metrics: Metrics) -> APIRouter:
    """None of these reaches a dialogue but by its id."""
    router = APIRouter(tags=["programs"])

    @router.post("/api/dialogues/{dialogue}/turns", responses={200: {"model": TurnReply}})
    async def take_turn(
        dialogue: str, turn: Turn, idempotency_key: Annotated[Name | None, Header()] = None
    ) -> JSONResponse:
        """Say something, in text or in acts. The reply is stored before it is sent."""
        turn.request_id = turn.request_id or idempotency_key
        found = await sessions.find(dialogue)
        reply = await found.take(turn)
        metrics.count_turn(found.model.name, reply)
        return JSONResponse(reply)

    @router.post("/api/dialogues")
    async def begin_dialogue(request: Request, opening: Opening | None = None) -> Json:
        """Whoever has the id holds the dialogue."""
        opening = opening or Opening()
        if opening.customer:
            await require_owner(request)
        return await sessions.begin(opening, opening.customer)

    @router.get("/api/dialogues/{dialogue}")
    async def read_dialogue(dialogue: str) -> JSONResponse:
        """Its opening, its turns and its bookings."""
        found = await sessions.find(dialogue)
        return JSONResponse(await found.history())

    @router.get("/api/dialogues/{dialogue}/bookings")
    async def list_bookings(dialogue: str) -> Json:
        """Those of this dialogue alone."""
        found = await sessions.find(dialogue)
        return {"bookings": await found.bookings()}

    @router.delete("/api/dialogues/{dialogue}/bookings/{reference}")
    async def cancel_booking(dialogue: str, reference: str) -> Json:
        """The cancellation becomes a turn of the dialogue."""
        found = await sessions.find(dialogue)
        await found.cancel(reference.upper())
        return await list_bookings(dialogue)

    @router.post("/api/predictions")
    def predict(asked: Prediction) -> Json:
        """Caption a photo, parse a sentence, label a recording, or reply to a prompt."""
        return sessions.model(asked.run).backend.predict(asked)

    @router.get("/api/runs")
    async def list_runs() -> Json:
        """What is served."""
        runs = [
            {"name": model.name, "kind": model.backend.kind, **model.backend.describe()}
            for model in sessions.models.values()
        ]
        return {"runs": runs}

    @router.get("/api/health")
    async def health() -> Json:
        """That the server is up."""
        return {"status": "ok"}

    @router.get("/api/ready")
    def ready() -> Json:
        """503 while a store does not answer."""
        for model in sessions.models.values():
            if model.store:
                model.store.ping()
        return {"status": "ok"}

    return router
