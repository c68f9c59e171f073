"""The routes."""

import logging
from importlib.metadata import version
from typing import Annotated

from fastapi import FastAPI, Header, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from parlour.errors import InputError
from parlour.store.database import StoreError

from .access import Access
from .guard import Guard
from .messages import Json, Name, Opening, Prediction, Turn, TurnReply
from .monitoring import Metrics, Monitor
from .sessions import Sessions


def new_app(sessions: Sessions, access: Access) -> FastAPI:
    """The API, the pages and the widget."""
    app = FastAPI(title="Parlour", version=version("parlour"), docs_url=None, redoc_url=None)
    metrics = Metrics()
    app.add_middleware(Guard, access=access)
    app.add_middleware(Monitor, metrics=metrics)
    if access.origins:  # outermost, so that the widget can read a refusal too
        methods = ["GET", "POST", "DELETE"]
        app.add_middleware(CORSMiddleware, allow_origins=access.origins, allow_methods=methods)
    app.exception_handler(InputError)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)

    @app.post("/api/dialogues/{dialogue}/turns", responses={200: {"model": TurnReply}})
    async def take_turn(
        dialogue: str, turn: Turn, idempotency_key: Annotated[Name | None, Header()] = None
    ) -> JSONResponse:
        """Say something, in text or in acts. The reply is stored before it is sent."""
        turn.request_id = turn.request_id or idempotency_key
        found = await sessions.find(dialogue)
        return JSONResponse(await found.take(turn))

    @app.post("/api/dialogues")
    async def begin_dialogue(opening: Opening | None = None) -> Json:
        """Whoever has the id holds the dialogue."""
        return await sessions.begin(opening or Opening())

    @app.get("/api/dialogues/{dialogue}")
    async def read_dialogue(dialogue: str) -> JSONResponse:
        """Its opening, its turns and its bookings."""
        found = await sessions.find(dialogue)
        return JSONResponse(await found.history())

    @app.get("/api/dialogues/{dialogue}/bookings")
    async def list_bookings(dialogue: str) -> Json:
        found = await sessions.find(dialogue)
        return {"bookings": await found.bookings()}

    @app.delete("/api/dialogues/{dialogue}/bookings/{reference}")
    async def cancel_booking(dialogue: str, reference: str) -> Json:
        """The cancellation becomes a turn of the dialogue."""
        found = await sessions.find(dialogue)
        await found.cancel(reference.upper())
        return await list_bookings(dialogue)

    @app.post("/api/predictions")
    def predict(asked: Prediction) -> Json:
        """Caption a photo, parse a sentence, label a recording, or reply to a prompt."""
        return sessions.model(asked.run).backend.predict(asked)

    @app.get("/api/runs")
    async def list_runs() -> Json:
        runs = [
            {"name": model.name, "kind": model.backend.kind, **model.backend.describe()}
            for model in sessions.models.values()
        ]
        return {"runs": runs}

    @app.get("/api/health")
    async def health() -> Json:
        return {"status": "ok"}

    app.mount("/", StaticFiles(packages=[(__package__, "page")], html=True))
    return app


async def _refused(request: Request, error: InputError) -> JSONResponse:
    if isinstance(error, StoreError):
        logging.getLogger("parlour").error(error)
        return JSONResponse({"detail": "that could not be stored; send it again"}, 503)
    return JSONResponse({"detail": str(error)}, getattr(error, "status", 422))


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """The usual answer would echo the whole input."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return JSONResponse({"detail": f"{place}: {problem['msg']}"}, 422)
