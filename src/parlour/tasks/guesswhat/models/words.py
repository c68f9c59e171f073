"""Questions as tokens, by the official rules."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from parlour.corpora.vocabulary import END, SPECIAL, Vocabulary, commonest
from parlour.errors import needs_extra

MARKS = ["?", "<yes>", "<no>", "<n/a>"]
STOP = END  # ends the dialogue, as the mark ends a question
QUESTION_MARK = len(SPECIAL)
FIRST_ANSWER = len(SPECIAL) + 1
MIN_COUNT = 3


@lru_cache(2**19)
def words_of(question: str) -> tuple[str, ...]:
    """A question ends at its one mark, which is added where it was left out."""
    words = _tokenizer()(question)
    return (*(word for word in words if word not in MARKS), "?")


@cache
def _tokenizer() -> Callable[[str], list[str]]:
    with needs_extra("guesswhat"):
        from nltk.tokenize import TweetTokenizer

    return TweetTokenizer(preserve_case=False).tokenize


def vocabulary_of(questions: Iterable[str]) -> list[str]:
    """The words that these questions use often enough, commonest first."""
    words = (word for question in questions for word in words_of(question)[:-1])
    return [word for word in commonest(words, MIN_COUNT) if word.count(".") <= 1]


def numbered(words: list[str]) -> Vocabulary:
    """The vocabulary of these words, after the question mark and the answers."""
    return Vocabulary([*MARKS, *words])
