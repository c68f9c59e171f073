"""The routes."""

import logging
from importlib.metadata import version
from typing import Annotated

from fastapi import FastAPI, Header, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from parlour.bookings.store import StoreError
from parlour.errors import InputError

from .desk import WouldWait
from .guard import Guard
from .messages import Json, Name, Opening, Prediction, Reply, Turn
from .sessions import Refusal, Sessions


def new_app(sessions: Sessions, token: str, rate: int) -> FastAPI:
    app = FastAPI(title="Parlour", version=version("parlour"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, rate=rate)
    app.exception_handler(InputError)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)

    @app.post("/api/dialogues/{dialogue}/turns", responses={200: {"model": Reply}})
    async def take_turn(
        dialogue: str, turn: Turn, idempotency_key: Annotated[Name | None, Header()] = None
    ) -> JSONResponse:
        """Say something, in text or in acts. The reply is stored before it is sent."""
        turn.request_id = turn.request_id or idempotency_key
        # Threads that fight for the interpreter halve the rate, so a quick turn is taken here.
        try:
            return JSONResponse(sessions.take(dialogue, turn, may_wait=False))
        except WouldWait:
            return JSONResponse(await run_in_threadpool(sessions.take, dialogue, turn))

    @app.post("/api/dialogues")
    async def begin_dialogue(opening: Opening | None = None) -> Json:
        """Whoever has the id holds the dialogue."""
        opening = opening or Opening()
        if sessions.room(opening.run).host.is_quick:
            return sessions.begin(opening)
        return await run_in_threadpool(sessions.begin, opening)

    @app.get("/api/dialogues/{dialogue}")
    def read_dialogue(dialogue: str) -> Json:
        return sessions.history(dialogue)

    @app.get("/api/dialogues/{dialogue}/bookings")
    def list_bookings(dialogue: str) -> Json:
        return {"bookings": sessions.find(dialogue)[1].bookings(dialogue)}

    @app.delete("/api/dialogues/{dialogue}/bookings/{reference}")
    def cancel_booking(dialogue: str, reference: str) -> Json:
        if not sessions.find(dialogue)[1].cancel(reference, dialogue):
            raise Refusal(404, "this dialogue has no such booking")
        return list_bookings(dialogue)

    @app.post("/api/predictions")
    def predict(asked: Prediction) -> Json:
        """Caption a photo, parse a sentence, label a recording, or reply to a prompt."""
        return sessions.room(asked.run).host.predict(asked)

    @app.get("/api/runs")
    def list_runs() -> Json:
        rooms = sessions.rooms.values()
        return {"runs": [{"name": r.name, "kind": r.host.kind, **r.host.describe()} for r in rooms]}

    @app.get("/api/health")
    async def health() -> Json:
        return {"status": "ok"}

    app.mount("/", StaticFiles(packages=[(__package__, "page")], html=True))
    return app


async def _refused(request: Request, error: InputError) -> JSONResponse:
    if isinstance(error, StoreError):
        logging.getLogger("parlour").error(error)
        return JSONResponse({"detail": "nothing could be stored, so nothing was done"}, 503)
    return JSONResponse({"detail": str(error)}, getattr(error, "status", 422))


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """The usual answer would echo the whole input."""
    problem = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"}, 422)
