"""The server's app: its routes, and what each request passes on its way to them."""

import logging
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from parlour.errors import InputError
from parlour.store.database import StoreError

from .access import Access
from .api import api_routes
from .guard import Guard
from .monitoring import Metrics, Monitor
from .owner import owner_routes
from .sessions import Sessions
from .visitors import visitor_routes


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

    app.include_router(api_routes(sessions, metrics))
    app.include_router(visitor_routes(sessions, access, metrics))
    app.include_router(owner_routes(sessions, metrics))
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
