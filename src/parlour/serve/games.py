"""The host of a GuessWhat?! run."""

import base64
import secrets

from msgspec.structs import asdict

from parlour.bookings.desk import Desk
from parlour.corpora.coco import Box, open_photo
from parlour.corpora.guesswhat import as_record
from parlour.errors import InputError
from parlour.tasks.guesswhat.live import GameAgent, LiveGame
from parlour.tasks.guesswhat.pictures import data_address, polygons_of

from .backends import ONE_MODEL_AT_A_TIME, Backend, Session, text_of
from .messages import Json, Opening, Turn

LONGEST_SIDE = 1_000  # of the photo that is kept


class GameBackend(Backend):
    kind = "guesswhat"

    def __init__(self, agent: GameAgent) -> None:
        self.agent = agent

    def describe(self) -> Json:
        return {"draws": self.agent.knows_drawings}

    def setup(self, opening: Opening) -> Json:
        seed = secrets.randbits(31)
        if opening.photo is None and not self.agent.knows_drawings:
            raise InputError("this run plays on photos; give `photo`, in base64")
        with ONE_MODEL_AT_A_TIME:
            if opening.photo is None:
                game = self.agent.start(seed=seed)
                photo, objects = game.photo, [*game.objects]
            else:
                (photo := open_photo(opening.photo, "the photo")).thumbnail((LONGEST_SIDE,) * 2)
                objects = self.agent.objects_in(photo, "the photo")
        facts = {"role": opening.role, "seed": seed, "objects": [*map(asdict, objects)]}
        return facts | {"photo": data_address(photo, LONGEST_SIDE)}

    def session(self, setup: Json) -> Session:
        with ONE_MODEL_AT_A_TIME:
            return _Game(self, setup)


class _Game(Session):
    def __init__(self, host: GameBackend, setup: Json) -> None:
        self.is_over = False
        photo = open_photo(base64.b64decode(setup["photo"].partition(",")[2]), "the photo")
        objects = [Box(**box) for box in setup["objects"]]
        self.game = game = LiveGame(host.agent, photo, "photo.jpg", objects, setup["seed"])
        self.is_oracle = setup["role"] == "oracle"
        first = self._next() if self.is_oracle else {"text": "I have one in mind. Ask me about it."}
        drawn = [
            {"category": b.category, "polygons": polygons_of(b, game.picture)} for b in objects
        ]
        self._opening = {**first, "role": setup["role"], "photo": setup["photo"]}
        self._opening |= {"size": photo.size, "objects": drawn, "belief": game.belief()}

    def opening(self) -> Json:
        return self._opening

    def _next(self) -> Json:
        if question := self.game.question():
            return {"text": question}
        guess = self.game.guess()
        return {"text": f"I guess {self._named(guess)}. Which was yours?", "guess": guess}

    def _named(self, place: int) -> str:
        return f"number {place + 1}, the {self.game.objects[place].category}"

    def take(self, turn: Turn, desk: Desk | None) -> Json:
        if self.is_over:
            raise InputError("this game is over")
        with ONE_MODEL_AT_A_TIME:
            if turn.pick is not None:
                reply = self._end(turn.pick)
            elif self.is_oracle:
                self.game.answer(text_of(turn))
                reply = self._next()
            else:
                reply = {"text": self.game.ask(text_of(turn))}
            return {"acts": [], "done": self.is_over, "belief": self.game.belief()} | reply

    def _end(self, pick: int) -> Json:
        game = self.game
        if pick >= len(game.objects):
            raise InputError(f"`pick` runs from 0 to {len(game.objects) - 1}")
        target, guess = (pick, game.guess()) if self.is_oracle else (game.target, pick)
        self.is_over = True
        text = f"{'Found' if target == guess else 'Missed'}: it was {self._named(target)}."
        return {
            "text": text,
            "target": target,
            "guess": guess,
            "game": as_record(game.record(target, guess)),
        }

    def relive(self, turn: Turn, reply: Json) -> None:
        self.take(turn, None)
