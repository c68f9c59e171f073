"""The backend of a GuessWhat?! run."""

import base64
import secrets

from msgspec.structs import asdict

from parlour.bookings.ledger import Ledger
from parlour.corpora.coco import Box, open_photo
from parlour.corpora.guesswhat import as_record
from parlour.dialogue.acts import Act
from parlour.errors import InputError
from parlour.tasks.guesswhat.live import GameAgent, LiveGame
from parlour.tasks.guesswhat.scenes.pictures import data_address, labels_of, polygons_of

from ..messages import Json, Opening, Turn
from . import ONE_MODEL_AT_A_TIME, Backend, Session, text_of

LONGEST_SIDE = 1_000  # of the photo that is kept


class GameBackend(Backend):
    """Sets up games on drawings or on uploaded photos."""

    kind = "guesswhat"

    def __init__(self, agent: GameAgent) -> None:
        self.agent = agent

    def describe(self) -> Json:
        return {"draws": self.agent.knows_drawings}

    def setup(self, opening: Opening) -> Json:
        if opening.photo is None and not self.agent.knows_drawings:
            raise InputError("this run plays on photos; give `photo`, in base64")
        seed = secrets.randbits(31)
        with ONE_MODEL_AT_A_TIME:
            if opening.photo is None:
                game = self.agent.start(seed=seed)
                photo = game.photo
                objects = list(game.objects)
            else:
                photo = open_photo(opening.photo, "the photo")
                photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
                objects = self.agent.objects_in(photo, "the photo")
        return {
            "role": opening.role,
            "seed": seed,
            "uploaded": opening.photo is not None,
            "objects": [asdict(box) for box in objects],
            "photo": data_address(photo, LONGEST_SIDE),
        }

    def session(self, setup: Json, saved: Json | None = None) -> Session:
        with ONE_MODEL_AT_A_TIME:
            return GameSession(self.agent, setup)


class GameSession(Session):
    """One game, with the person in either role."""

    def __init__(self, agent: GameAgent, setup: Json) -> None:
        photo = open_photo(base64.b64decode(setup["photo"].partition(",")[2]), "the photo")
        objects = [Box(**box) for box in setup["objects"]]
        self._game = LiveGame(agent, photo, "photo.jpg", objects, setup["seed"])
        self._user_is_oracle = setup["role"] == "oracle"
        self._is_over = False
        if self._user_is_oracle:
            first_words = self._question_or_guess()
        else:
            first_words = {"text": "I have one in mind. Ask me about it."}
        self._opening = {
            **first_words,
            "role": setup["role"],
            "photo": setup["photo"],
            "size": photo.size,
            "uploaded": setup.get("uploaded", False),
            "warning": self._game.warning,
            "objects": [
                {
                    "category": box.category,
                    "polygons": polygons_of(box, self._game.picture),
                    "label": label._asdict(),
                }
                for box, label in zip(objects, labels_of(objects, photo.size), strict=True)
            ],
            "belief": self._game.belief(),
        }

    def opening(self) -> Json:
        return self._opening

    def take(self, turn: Turn, understood: list[Act] | None, ledger: Ledger) -> Json:
        return self._play(turn)

    def replay(self, turn: Turn, reply: Json) -> None:
        self._play(turn)

    def _play(self, turn: Turn) -> Json:
        if self._is_over:
            raise InputError("this game is over")
        with ONE_MODEL_AT_A_TIME:
            if turn.pick is not None:
                reply = self._end(turn.pick)
            elif self._user_is_oracle:
                self._game.answer(text_of(turn))
                reply = self._question_or_guess()
            else:
                reply = {"text": self._game.ask(text_of(turn)), "warning": self._game.remark}
            return {"acts": [], "done": self._is_over, "belief": self._game.belief()} | reply

    def _question_or_guess(self) -> Json:
        if question := self._game.question():
            return {"text": question}
        guess = self._game.guess()
        return {"text": f"I guess {self._named(guess)}. Which was yours?", "guess": guess}

    def _named(self, place: int) -> str:
        return f"number {place + 1}, the {self._game.objects[place].category}"

    def _end(self, pick: int) -> Json:
        game = self._game
        if pick >= len(game.objects):
            raise InputError(f"`pick` runs from 0 to {len(game.objects) - 1}")
        target = pick if self._user_is_oracle else game.target
        guess = game.guess() if self._user_is_oracle else pick
        outcome = "Found" if target == guess else "Missed"
        self._is_over = True
        return {
            "text": f"{outcome}: it was {self._named(target)}.",
            "target": target,
            "guess": guess,
            "game": as_record(game.record(target, guess)),
        }
