"""The owner's routes: every booking, the review of turns, deletion and metrics."""

from dataclasses import asdict
from datetime import timedelta
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field, model_validator

from parlour.evaluation.review.review import Review
from parlour.evaluation.review.wording import menus
from parlour.store.outbox import EventType
from parlour.store.store import Store

from .backends.concierge import ConciergeBackend
from .guard import require_owner
from .messages import Acts, Json, Name, Refusal, Text
from .monitoring import Metrics
from .sessions import Sessions

LISTED = 200  # of the latest bookings or callers


class Deletion(BaseModel):
    """Exactly one of these."""

    model_config = ConfigDict(extra="forbid")
    customer: Name | None = Field(default=None, min_length=1, description="The signed id")
    contact: Name | None = Field(default=None, description="An email or a phone number")
    dialogue: Name | None = Field(default=None, min_length=1)
    older_than_days: float | None = Field(default=None, gt=0, le=36_500)

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError("give one of customer, contact, dialogue and older_than_days")
        return self


class OtherWords(BaseModel):
    text: Text


class Verdict(BaseModel):
    acts: Acts | None = Field(description="What the turn meant, or null to dismiss it")


def owner_routes(sessions: Sessions, metrics: Metrics) -> APIRouter:
    """Each needs the token, wherever the request comes from. `run` picks among several served."""
    router = APIRouter(tags=["owner"], dependencies=[Depends(require_owner)])

    def store_of(run: str | None) -> Store:
        store = sessions.model(run).store
        if not store:
            raise Refusal(404, "that run holds no dialogues")
        return store

    def review_of(run: str | None) -> Review:
        backend = sessions.model(run).backend
        if not isinstance(backend, ConciergeBackend):
            raise Refusal(404, "that run is no table's agent")
        return Review(backend.agent, store_of(run))

    @router.get("/api/owner/bookings")
    def list_all_bookings(
        run: str | None = None, limit: Annotated[int, Query(ge=1, le=10**6)] = LISTED
    ) -> Json:
        """The latest of every customer, the oldest first."""
        return {"bookings": store_of(run).bookings.all(limit=limit)}

    @router.delete("/api/owner/bookings/{reference}")
    def cancel_any_booking(reference: str, run: str | None = None) -> Json:
        """Cancel it if it is live, and give it as it then is."""
        store = store_of(run)
        store.cancel(reference.upper())
        booking = store.bookings.find(reference.upper())
        if not booking:
            raise Refusal(404, "no such booking")
        return booking

    @router.get("/api/owner/callers")
    def list_callers(run: str | None = None) -> Json:
        """The latest events of customers who want a person, that no hook has been told of."""
        callers = store_of(run).outbox.waiting(EventType.WANTS_PERSON)
        return {"callers": callers[-LISTED:]}

    @router.post("/api/owner/deletions")
    async def delete_for_good(deletion: Deletion, run: str | None = None) -> Json:
        """Erase dialogues with their bookings, events and corrections, and count them."""
        days = deletion.older_than_days
        erased = await sessions.forget(
            sessions.model(run),
            customer=deletion.customer,
            contact=deletion.contact,
            dialogue=deletion.dialogue,
            older_than=timedelta(days) if days else None,
        )
        return asdict(erased)

    @router.get("/api/owner/review")
    def list_troubled_turns(run: str | None = None) -> Json:
        """The `turns` of `parlour review`, and the `intents` and `columns` that acts may have."""
        review = review_of(run)
        return review.turns() | menus(review.world)

    @router.post("/api/owner/review/{turn}/readings")
    def read_other_words(turn: str, words: OtherWords, run: str | None = None) -> Json:
        """How these words would have been read in the turn's place. Nothing is stored."""
        return review_of(run).read(turn, words.text)

    @router.post("/api/owner/review/{turn}")
    def settle_turn(turn: str, verdict: Verdict, run: str | None = None) -> Json:
        """Store the right reading, or dismiss the turn."""
        review = review_of(run)
        if verdict.acts is None:
            review.dismiss(turn)
            return {}
        return review.correct(turn, verdict.acts)

    @router.get("/metrics", response_class=Response)
    def read_metrics() -> Response:
        """In Prometheus's text format."""
        for model in sessions.models.values():
            if model.store:
                metrics.measure_store(model.name, model.store)
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router
