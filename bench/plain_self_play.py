"""The official GuessWhat?! loop in plain PyTorch: the peer for self-play.

As there, the questioner samples a word at a time in all games until each has ended its question,
the oracle answers the batch, the guesser reads the padded dialogues, and one pass over those gives
the update. It borrows a paper-preset run's weights, so that its games are as long as Parlour's.
"""

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from parlour.corpora.vocabulary import START
from parlour.tasks.guesswhat.models.words import FIRST_ANSWER, QUESTION_MARK, STOP


def torch_lstm(reader, from_image=None) -> nn.LSTM:
    inputs = [reader.from_word.weight] + ([] if from_image is None else [from_image.weight])
    lstm = nn.LSTM(sum(w.shape[1] for w in inputs), reader.recurrence.width, batch_first=True)
    with torch.no_grad():
        lstm.weight_ih_l0.copy_(torch.cat(inputs, 1))
        lstm.weight_hh_l0.copy_(reader.recurrence.from_before.weight)
        lstm.bias_ih_l0.copy_(reader.from_word.bias)
        lstm.bias_hh_l0.zero_()
    return lstm


def last_states(reader, lstm, rows):
    tokens = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
    return lstm(reader.embedding(tokens))[0][range(len(rows)), [len(row) - 1 for row in rows]]


class PlainSelfPlay(nn.Module):
    def __init__(self, players) -> None:
        super().__init__()
        self.recipe, questioner = players.recipe, players.loaded("questioner")
        self.embedding, self.project = questioner.words.embedding, questioner.from_image[0]
        self.lstm, self.output = (
            torch_lstm(questioner.words, questioner.from_image[1]),
            questioner.output,
        )
        self.baseline = nn.Sequential(
            nn.Linear(questioner.width, 100), nn.ReLU(), nn.Linear(100, 1)
        )
        self.optimiser = torch.optim.SGD(self.parameters(), 1e-3)
        self.oracle, self.guesser = players["oracle"], players["guesser"]
        self.oracle_lstm = torch_lstm(self.oracle.question.words)
        self.guesser_lstm = torch_lstm(self.guesser.reader.words)

    def read(self, tokens, image, state=None):
        image = image[:, None].expand(-1, tokens.shape[1], -1)
        return self.lstm(torch.cat([self.embedding(tokens), image], 2), state)

    @torch.no_grad()
    def play(self, board, targets):
        games, image = len(targets), self.project(0.3 * board.image)
        known, state = self.oracle.knowledge(board, targets), None
        dialogues, stopped = [[START] for _ in range(games)], np.zeros(games, bool)
        heard = torch.full((games,), START)
        for _ in range(self.recipe.questions):
            words, tokens, asking = [], heard, torch.ones(games, dtype=torch.bool)
            for step in range(self.recipe.words + 1):
                outputs, after = self.read(tokens[:, None], image, state)
                state = [
                    torch.where(asking[:, None], a, b)
                    for a, b in zip(after, state or after, strict=True)
                ]
                asking &= (tokens != QUESTION_MARK) & (tokens != STOP)
                if not asking.any() or step == self.recipe.words:
                    break
                tokens = torch.multinomial(self.output(outputs[:, 0]).softmax(1), 1)[:, 0]
                words.append(tokens.masked_fill(~asking, -1))
            questions = [[w for w in row if w >= 0] for row in torch.stack(words, 1).tolist()]
            said = last_states(self.oracle.question.words, self.oracle_lstm, questions)
            heard = FIRST_ANSWER + self.oracle.layers(torch.cat([known, said], 1)).argmax(1)
            for game in np.flatnonzero(~stopped):
                stopped[game] = STOP in questions[game]
                dialogues[game] += [STOP] if stopped[game] else [*questions[game], int(heard[game])]
            if stopped.all():
                break
        told = [[word for word in dialogue if word != STOP] for dialogue in dialogues]
        states = last_states(self.guesser.reader.words, self.guesser_lstm, told)
        logits = (self.guesser.knowledge(board) @ states[..., None])[..., 0]
        return dialogues, logits.masked_fill(~board.present, -torch.inf).argmax(1) == targets

    def update(self, board, targets) -> float:
        """Returns the share of games won."""
        dialogues, won = self.play(board, targets)
        tokens = pad_sequence([*map(torch.tensor, dialogues)], batch_first=True, padding_value=-1)
        states = self.read(tokens[:, :-1].clamp(0), self.project(0.3 * board.image))[0]
        following = tokens[:, 1:]
        own = (following >= 0) & ~((following >= FIRST_ANSWER) & (following < FIRST_ANSWER + 3))
        log_policy = self.output(states).log_softmax(2).gather(2, following.clamp(0)[..., None])
        advantage = won[:, None].float() - self.baseline(states.detach())[..., 0]
        loss = (own * (advantage.square() - log_policy[..., 0] * advantage.detach())).sum(1).mean()
        self.optimiser.zero_grad()
        loss.backward()
        for weight in self.optimiser.param_groups[0]["params"]:
            nn.utils.clip_grad_norm_(weight, 5)
        self.optimiser.step()
        return won.float().mean().item()
