"""What `train guesswhat` can be told."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from parlour.decode.settings import Decoding
from parlour.errors import InputError, require_within
from parlour.learn.recipe import Callback, KeyFlags, NewRun, Recipe, Result
from parlour.learn.settings import Descent, Reinforcement
from parlour.runs.folder import Run

Stage = Literal["oracle", "guesser", "questioner", "reinforce"]
Input = Literal["question", "category", "spatial", "surroundings", "image", "crop"]
DecoderName = Literal["greedy", "sample", "beam"]
STAGES: tuple[Stage, ...] = ("oracle", "guesser", "questioner", "reinforce")
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DETR = "facebook/detr-resnet-50"
CONFIDENCE = 0.8
FOREVER = 10**9


@dataclass(frozen=True)
class NetworkSettings(Descent):
    """What the settings of the three networks share."""

    l2: float = 0.0
    epochs: int = 30
    """End before `steps` after this many passes over the games; 0 does not."""
    width: int = 256
    """Units in each LSTM and hidden layer."""
    embedding: int = 128
    """Numbers for each word."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 0, 10**6, "epochs")
        require_within(self, 2, 4096, "width", "embedding")


@dataclass(frozen=True)
class OracleSettings(NetworkSettings):
    """The oracle knows the target, and answers."""

    steps: int = 7_000
    batch: int = 64
    """Games in an update, with all their questions."""
    learning_rate: float = 2e-3
    inputs: tuple[Input, ...] = ("question", "category", "spatial", "surroundings")
    """What it sees. Surroundings are the target's neighbours and its rank among its like."""
    encoder: str = MINILM
    """A frozen sentence encoder for the question, by hub name or folder; or lstm."""
    product: bool = True
    """Also multiply what it makes of the question by what it makes of the target."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.inputs:
            raise InputError("--oracle.inputs needs one or more")


@dataclass(frozen=True)
class GuesserSettings(NetworkSettings):
    """The guesser picks an object, given the dialogue."""

    steps: int = 6_000
    batch: int = 64
    learning_rate: float = 2e-3
    architecture: Literal["belief", "lstm", "hred"] = "belief"
    """The first weighs each object by how well it explains each answer."""
    encoder: str = MINILM
    """A frozen sentence encoder for each question, by hub name or folder; or lstm."""
    image: bool = False
    """It sees the image too."""
    surroundings: bool = True
    """It sees each object's neighbours and its rank among its like."""


@dataclass(frozen=True)
class QuestionerSettings(NetworkSettings):
    """The questioner asks, word by word."""

    steps: int = 1_500
    batch: int = 64
    learning_rate: float = 5e-3
    architecture: Literal["lstm", "hred"] = "lstm"
    """One LSTM over the whole dialogue, or one over words and one over turns."""
    sees: Literal["detections", "candidates", "image", "nothing"] = "detections"
    """The boxes that a detector finds; or the true ones, which makes the game easier."""

    @property
    def sees_boxes(self) -> bool:
        """If so, it weighs them by how well the guesser thinks that each fits the answers."""
        return self.sees in ("detections", "candidates")


@dataclass(frozen=True)
class SelfPlay(Reinforcement):
    """REINFORCE tunes the questioner against the frozen oracle and guesser."""

    steps: int = 700
    batch: int = 256
    """Games in an update."""
    learning_rate: float = 1.5e-3
    trace: float = 0.9
    final_entropy_weight: float = -0.03
    epochs: int = 100
    """End before `steps` after this many games in each training scene; 0 does not."""
    question_cost: float = 0.005
    """Taken from the reward of 1 for each question."""
    repeat_cost: float = 0.4
    """And for each that repeats an earlier one word for word."""
    novelty_cost: float = 0.1
    """And for each that no training game has, which keeps the questioner from a private code."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 0, 10**6, "epochs")
        require_within(self, 0, 1, "question_cost", "repeat_cost", "novelty_cost")


@dataclass(frozen=True)
class GuessWhat(Recipe):
    """Play GuessWhat?!: an oracle, a guesser, and a questioner improved by self-play."""

    name = "guesswhat"
    prefixes_flags = True
    finds_photos = True

    data: tuple[Path, ...] = ()
    """Official games, or COCO boxes to script games on; drawn scenes if left out."""
    games: Literal["auto", "given", "scripted"] = "auto"
    """What to train on, given both: the games if there are 1,000, which else are only a test."""
    games_per_scene: int = 6
    """Scripted games in each scene."""
    stages: tuple[Stage, ...] = STAGES
    """What to train."""
    start: tuple[Path, ...] = ()
    """Earlier runs to take the other stages from; the first that has one gives it."""
    features: Literal["auto", "photos", "boxes", "none"] = "auto"
    """The image, for whichever model sees it; photos if most are at hand."""
    model: str = "timm/vgg16.tv_in1k"
    """The network that looks at photos, by hub name or folder; or pixels, for a thumbnail."""
    questions: int = 5
    """J: the most questions in a game."""
    words: int = 12
    """I: the most words in a question, its mark included."""
    decoder: DecoderName = "greedy"
    """For the headline score; the report has all three."""
    beam: int = 5
    """Hypotheses that beam search keeps."""
    steps: int = 0
    """Updates for every stage whose own are left alone; 0 for the defaults."""
    validations: int = 8
    """How many times each stage is scored to pick its best checkpoint."""
    validation_games: int = 2_000
    """The most games in each of those scores."""
    test_games: int = 4_000
    """The most games in the final score."""
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    """Of training: bf16 where the hardware has it. Scoring is always in fp32."""
    checkpoint_seconds: float = 30.0
    threads: int = 2
    oracle: OracleSettings = OracleSettings()
    guesser: GuesserSettings = GuesserSettings()
    questioner: QuestionerSettings = QuestionerSettings()
    reinforce: SelfPlay = SelfPlay()

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 100, "games_per_scene", "questions", "beam")
        require_within(self, 2, 40, "words")
        require_within(self, 1, 10**6, "validations", "validation_games", "test_games")
        if not self.stages:
            raise InputError("--stages needs one or more")

    def decoding(self, decoder: DecoderName | None = None) -> Decoding:
        """How a question is searched for, by this decoder or the run's own."""
        return Decoding(decoder or self.decoder, self.beam, length_power=1, most_tokens=self.words)

    def needs(self, stage: str) -> list[str]:
        """The stages that must come before one."""
        if stage == "questioner" and self.questioner.sees_boxes:
            return ["guesser"]
        return ["oracle", "guesser", "questioner"] if stage == "reinforce" else []

    def seeing_image(self) -> set[Stage]:
        """The stages whose network is given the image."""
        sees: dict[Stage, bool] = {"oracle": bool({"image", "crop"} & {*self.oracle.inputs})}
        sees |= {"guesser": self.guesser.image, "questioner": self.questioner.sees == "image"}
        return {stage for stage, does in sees.items() if does}

    def prepare(self, world: Path | None) -> NewRun:
        from .prepare import prepare

        return prepare(self)

    def train(self, run: Run, callback: Callback) -> Result:
        from .train import Stages

        return Stages(run, self, callback).train()

    @classmethod
    def defaults(cls, flags: KeyFlags) -> Self:
        recipe = cls() if flags.data else cls().for_drawn_scenes()
        if flags.preset:
            recipe = recipe.as_in_the_paper()
        if not flags.steps:
            return recipe
        stages = {s: replace(getattr(recipe, s), steps=flags.steps, epochs=0) for s in STAGES}
        return replace(recipe, **stages)

    def as_in_the_paper(self) -> Self:
        """The settings of `--preset paper`."""
        learning: dict[str, Any] = {
            "steps": FOREVER,
            "batch": 64,
            "learning_rate": 1e-4,
            "epochs": 20,
        }
        oracle = replace(self.oracle, **learning, width=512, embedding=300, encoder="lstm")
        guesser = replace(self.guesser, **learning, width=512, embedding=512, encoder="lstm")
        questioner = replace(self.questioner, **learning, width=1024, embedding=512, sees="image")
        plain: dict[str, Any] = {"epochs": 150, "trace": 1.0}
        plain |= dict.fromkeys(["entropy_weight", "final_entropy_weight"], 0.0)
        plain |= dict.fromkeys(["question_cost", "repeat_cost", "novelty_cost"], 0.0)
        return replace(
            self,
            beam=20,
            test_games=10**6,
            oracle=replace(oracle, inputs=("question", "category", "spatial"), product=False),
            guesser=replace(guesser, architecture="lstm", surroundings=False),
            questioner=replace(questioner, batch=32, epochs=30),
            reinforce=replace(self.reinforce, **learning | plain),
        )

    def for_drawn_scenes(self) -> Self:
        """Smaller networks and a shorter run, for when no data is given."""
        small: dict[str, Any] = {"width": 128, "embedding": 64}
        return replace(
            self,
            model="pixels",
            validations=4,
            validation_games=500,
            oracle=replace(self.oracle, **small, steps=900, learning_rate=6e-3, encoder="lstm"),
            guesser=replace(self.guesser, **small, steps=900, learning_rate=6e-3, encoder="lstm"),
            questioner=replace(self.questioner, **small, steps=400, learning_rate=8e-3),
            reinforce=replace(self.reinforce, steps=150, learning_rate=3e-3),
        )
