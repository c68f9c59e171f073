import pytest

from parlour.nlg.user.turns import UserNLG


class MindReader:
    """An NLU that knows what each of the simulated user's sentences was made from."""

    def __init__(self):
        self.meanings = {}

    def __call__(self, text, state):
        return list(self.meanings[text])


@pytest.fixture
def mind_reader(monkeypatch):
    """With it, a failure in words is the pipeline's or the evaluator's, and never the NLU's."""
    nlu = MindReader()

    def overheard(speak):
        def spy(self, acts, *others):
            text = speak(self, acts, *others)
            nlu.meanings[text] = acts
            return text

        return spy

    monkeypatch.setattr(UserNLG, "__call__", overheard(UserNLG.__call__))
    monkeypatch.setattr(UserNLG, "clarification", overheard(UserNLG.clarification))
    return nlu
