"""What the API takes and gives."""

from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from parlour.decode.settings import DecoderName
from parlour.errors import InputError
from parlour.nlu import MAX_CHARACTERS
from parlour.sim.batch import MAX_ACTS

MAX_NAME = 200  # characters

Json = dict[str, Any]
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Name = Annotated[str, Field(max_length=MAX_NAME)]
WireAct = Annotated[list[Text | int | float | None], Field(min_length=4, max_length=4)]
Acts = Annotated[list[WireAct], Field(max_length=MAX_ACTS)]


class Refusal(InputError):
    """A request that is refused with an HTTP status of its own."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class Opening(BaseModel):
    run: Name | None = Field(default=None, description="The first that is served, if left out")
    role: Literal["oracle", "questioner"] = Field(default="oracle", description="Yours, in a game")
    photo: Base64Bytes | None = Field(default=None, description="To play the game on")
    customer: Name | None = Field(default=None, description="Your id for them; it needs the token")


class Turn(BaseModel):
    text: Text | None = None
    acts: Acts | None = None
    pick: int | None = Field(
        default=None, ge=0, description="In a game: your guess, or your object"
    )
    compare: bool = Field(default=False, description="In a chat: give each decoder's reply too")
    request_id: Name | None = Field(default=None, description="A retry gets the first reply again")
    after: int | None = Field(
        default=None, ge=0, description="Refuse this unless the dialogue has had so many turns"
    )

    def content(self) -> Json:
        """What was said, without how it was sent."""
        return self.model_dump(exclude_defaults=True, exclude={"request_id", "after"})


class TurnReply(BaseModel):
    """Each kind of run adds keys of its own."""

    model_config = ConfigDict(extra="allow")
    text: str
    acts: list[list[str]] = []
    done: bool = False


class Prediction(BaseModel):
    run: Name | None = None
    text: Text | None = Field(default=None, description="A sentence to parse, or a prompt")
    file: Base64Bytes | None = Field(default=None, description="A photo or a recording")
    decoder: DecoderName | None = None
