"""The questioner at play: one question at a time in many games, its state carried forward."""

import torch
from torch import Tensor

from parlour.corpora.vocabulary import START
from parlour.decode.choosing import Streams
from parlour.decode.search import search
from parlour.decode.settings import Decoding
from parlour.decode.stepper import Hypothesis, by_beam, of_inputs
from parlour.nets.arithmetic import shrinking_linear, working_dtype
from parlour.nets.device import CPU
from parlour.nets.recurrence import lstm_cell

from .batches import DialogueBatch, SceneBatch
from .questioner import Questioner, hinted
from .words import FIRST_ANSWER, QUESTION_MARK, STOP


class QuestionDecoder:
    """The questioner's state in each of some games."""

    def __init__(self, questioner: Questioner, board: SceneBatch) -> None:
        self.questioner = questioner
        self.knowledge = questioner.knowledge(board)
        words = questioner.words
        self.dtype = working_dtype()
        games = len(board.games)
        self.from_before = shrinking_linear(words.recurrence.from_before.weight, None, self.dtype)
        self.output = shrinking_linear(questioner.output.weight, questioner.output.bias, self.dtype)
        self.from_word = shrinking_linear(words.from_word.weight, words.from_word.bias, self.dtype)
        self.board = board
        vocabulary = words.embedding.num_embeddings
        # Each word's share of the gates. On the CPU it is worked out when the word is first said.
        if board.device == CPU:
            self.table = torch.empty(vocabulary, 4 * questioner.width, dtype=self.dtype)
            self.is_known = torch.zeros(vocabulary, dtype=torch.bool)
        else:
            self.table = self.from_word(words.embedding.weight.to(self.dtype))
        self.hidden, self.cell = self.table.new_zeros(2, games, questioner.width)
        self.history = self.hidden.clone(), self.cell.clone()  # of HRED's turns
        self.heard = torch.full_like(board.games, START)

    def feed(
        self, tokens: Tensor, context: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, Tensor]:
        """One step of the LSTM: its new hidden and cell states."""
        if tokens.device == CPU:
            new = tokens[~self.is_known[tokens]].unique()
            if len(new):
                embedded = self.questioner.words.embedding(new)
                self.table[new] = self.from_word(embedded.to(self.dtype))
                self.is_known[new] = True
        gates = self.from_before(hidden).add_(torch.embedding(self.table, tokens)).add_(context)
        return lstm_cell(gates, cell)

    def ask(
        self, playing: Tensor, belief: Tensor | None, decoding: Decoding, streams: Streams
    ) -> list[list[int]]:
        """A question for each game that is playing; an empty one stops it."""
        games = playing.nonzero()[:, 0]
        questioner = self.questioner
        history = self.history[0][:, None] if questioner.history else None
        beliefs = None if belief is None else belief[:, None]
        gates, hints = questioner.context(self.knowledge, beliefs, history, playing[:, None])
        context = gates.to(self.dtype)
        stepper = _Stepper(self, games, context, hints)
        found = search(stepper, [decoding.most_tokens] * len(games), decoding, streams)
        questions = [_with_mark(best) for best, *_ in found]
        if not questioner.history:
            last = self.board.each([question[-1] if question else STOP for question in questions])
            before = stepper.before_last(questions)
            self.hidden[games], self.cell[games] = self.feed(last, context, *before)
        return questions

    def hear(self, turn: DialogueBatch) -> None:
        """Take in the answers to the last questions."""
        self.heard = FIRST_ANSWER + turn.answers[:, 0]
        if self.questioner.history:
            self.history = self.questioner.history.hear(turn, *self.history)


def _with_mark(hypothesis: Hypothesis) -> list[int]:
    """The search leaves out the token that ended a question."""
    if hypothesis.ended and hypothesis.tokens:
        return [*hypothesis.tokens, QUESTION_MARK]
    return hypothesis.tokens


class _Stepper:
    ends: tuple[int, ...] = (QUESTION_MARK, STOP)

    def __init__(
        self, asking: QuestionDecoder, games: Tensor, context: Tensor, hints: Tensor | None
    ) -> None:
        self.asking = asking
        self.first = asking.heard[games]
        self.context = context[:, None]
        self.hidden = asking.hidden[games, None]
        self.cell = asking.cell[games, None]
        self.inputs = torch.arange(len(games), device=games.device)
        self.hints = hints
        self.fed = games.new_empty(len(games), 1, 0)
        self.trail: list[tuple[Tensor, ...]] = []

    def step(self, tokens: Tensor) -> Tensor:
        bans = self.asking.questioner.bans[int(not self.trail)]
        self.hidden, self.cell = self.asking.feed(tokens, self.context, self.hidden, self.cell)
        self.fed = torch.cat([self.fed, tokens[..., None]], 2)
        self.trail.append((self.inputs, self.fed[..., 1:], self.hidden, self.cell))
        return (hinted(self.asking.output(self.hidden), self.hints) + bans).log_softmax(-1)

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        own = by_beam(inputs, beams, self.hidden.shape[1])
        self.hidden = own(self.hidden)
        self.cell = own(self.cell)
        self.fed = own(self.fed)
        self.inputs = of_inputs(self.inputs, inputs)
        self.context = of_inputs(self.context, inputs)
        self.hints = None if self.hints is None else of_inputs(self.hints, inputs)

    def before_last(self, questions: list[list[int]]) -> tuple[Tensor, Tensor]:
        """The state that chose each question's last word, in whichever beam that was."""
        steps = len(self.trail)
        words = self.fed.new_tensor([q + [STOP] * (steps - len(q)) for q in questions])
        last_step = self.fed.new_tensor([len(question) - 1 for question in questions])
        hidden, cell = self.hidden.new_zeros(2, len(questions), self.hidden.shape[2])
        for step, (inputs, said, hidden_then, cell_then) in enumerate(self.trail):
            fits = (said == words[inputs, None, :step]).all(2) & (last_step[inputs, None] == step)
            rows, beams = fits.nonzero().T
            hidden[inputs[rows]] = hidden_then[rows, beams]
            cell[inputs[rows]] = cell_then[rows, beams]
        return hidden, cell
