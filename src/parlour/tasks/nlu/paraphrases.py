"""Learn the words that people use for a value instead of spelling it, as "NYC" for New York."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rapidfuzz import fuzz

from parlour.dialogue.acts import DONT_CARE, Intent
from parlour.nlu.encoder import PretrainedEncoder
from parlour.nlu.example import Example
from parlour.nlu.mentions.cells import MIN_SPELLING
from parlour.nlu.mentions.words import key_of, stems_of, text_key, words_of

MIN_MARKED = 2  # uses of words that a corpus marks as giving the value
MIN_UNMARKED = 3  # uses of words that only go with it
MIN_PRECISION = 0.5  # of the turns with those words, the share that give the value


def learn_paraphrases(
    examples: Iterable[Example], encoder: PretrainedEncoder
) -> dict[str, list[str]]:
    """For the key of some words, the keys of the values that they gave, the commonest first."""
    turns = list({example.text: example for example in examples}.values())
    marked = Counter[tuple[str, str]]()
    unmarked: list[tuple[set[str], str]] = []
    for example in turns:
        for words, value in _unspelt(example):
            if words:
                marked[text_key(words), text_key(value)] += 1
            else:
                unmarked.append((_phrases(example.text, encoder), text_key(value)))
    counts = Counter({pair: count for pair, count in marked.items() if count >= MIN_MARKED})
    uses = Counter(phrase for example in turns for phrase in _phrases(example.text, encoder))
    counts += _associated(unmarked, uses)
    paraphrases = defaultdict(list)
    for (said, meant), _ in counts.most_common():
        paraphrases[said].append(meant)
    return dict(sorted(paraphrases.items()))


def _unspelt(example: Example) -> Iterator[tuple[str, str]]:
    """The words, if marked, and the value of each act whose value the turn does not spell."""
    for act in example.acts:
        is_text = act.value[:1].isalpha() and act.value not in ("yes", "no", DONT_CARE)
        if act.intent != Intent.INFORM or not is_text or act.value.endswith("day"):
            continue
        said = act.words or example.text
        is_typo = fuzz.ratio(text_key(said), text_key(act.value)) >= MIN_SPELLING
        own = set(stems_of(act.value))
        heard = set(stems_of(said))
        if not (is_typo or own <= heard or heard <= own or "same" in own):
            yield act.words, act.value


def _phrases(text: str, encoder: PretrainedEncoder) -> set[str]:
    """The keys of its content words, alone and in adjacent pairs."""
    words = words_of(text)
    stems = [
        word.stem if word.plain.isalpha() and not encoder.is_function_word(word.plain) else ""
        for word in words
    ]
    return {*filter(None, stems), *(key_of(pair) for pair in pairwise(stems) if all(pair))}


def _associated(
    unmarked: list[tuple[set[str], str]], uses: Counter[str]
) -> Counter[tuple[str, str]]:
    """Each turn votes for its phrase that best predicts its value."""
    together = Counter((phrase, value) for phrases, value in unmarked for phrase in phrases)
    votes = Counter[tuple[str, str]]()
    for phrases, value in unmarked:
        precision = {phrase: together[phrase, value] / (uses[phrase] + 2) for phrase in phrases}
        best = max(sorted(precision), key=precision.__getitem__, default="")
        if best and precision[best] >= MIN_PRECISION:
            votes[best, value] += 1
    return Counter({pair: count for pair, count in votes.items() if count >= MIN_UNMARKED})
