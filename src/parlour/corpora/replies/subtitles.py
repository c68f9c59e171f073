"""Film subtitles, as OPUS XML or SubRip. Nothing says who speaks: a line replies to the last."""

import re
from collections.abc import Iterable, Iterator

import srt

from parlour.archives.entry import ArchiveEntry
from parlour.errors import InputError

from .markup import from_tokens, without_tags
from .pairs import Pair, consecutive
from .xml import elements

PAUSE = 6.0  # seconds of silence that end a conversation
Line = tuple[float, float, str]  # its start, end and text
_NOT_SPEECH = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)|^\W*[A-Z][A-Z .]+:|[♪♫#].*")
_CREDIT = re.compile(r"www\.|https?:|subtitle[sd] by|sync(ed)? by|opensubtitles", re.I)


def from_opus(entry: ArchiveEntry) -> Iterator[Pair]:
    """Yield the pairs of a film in OPUS's XML."""

    def lines() -> Iterator[Line]:
        end = 0.0
        for sentence in elements(entry, "s"):
            start = end
            for time in sentence.iter("time"):
                # Volunteers' times are often malformed, and only mark pauses.
                if clock := re.match(r"(\d\d?):(\d\d):(\d\d)", time.get("value", "")):
                    end = 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3])
                    is_opening = time is sentence[0] and time.get("id", "").endswith("S")
                    start = end if is_opening else start
            yield start, end, " ".join(sentence.itertext())

    return _conversations(lines(), entry)


def from_subrip(entry: ArchiveEntry) -> Iterator[Pair]:
    """Yield the pairs of an SRT file. A dash at the start of a line is a new speaker."""
    text = entry.text().replace("\r\n", "\n").replace("\r", "\n")
    try:
        cues = list(srt.parse(text))
    except srt.SRTParseError as error:
        line = text.count("\n", 0, error.expected_start) + 1
        raise InputError(f"{entry.place}, line {line}: not a SubRip cue") from None
    except (OverflowError, ValueError) as error:
        raise InputError(f"{entry.place}: a cue's number or time is too long ({error})") from None
    lines = (
        (cue.start.total_seconds(), cue.end.total_seconds(), speech)
        for cue in cues
        for speech in re.split(r"^\s*-", without_tags(cue.content), flags=re.M)
    )
    return _conversations(lines, entry)


def _conversations(lines: Iterable[Line], entry: ArchiveEntry) -> Iterator[Pair]:
    # OPUS keeps a film's uploads together, in YEAR/FILM/.
    folder = entry.path.parent
    is_filed = folder.name.isdigit() and folder.parent.name.isdigit()
    film = f"film {folder.name if is_filed else entry.name.split('.')[0]}"
    turns: list[str] = []
    last_end = 0.0
    for start, end, spoken in lines:
        text = from_tokens(_NOT_SPEECH.sub("", " ".join(spoken.split()))).lstrip("-. ")
        if _CREDIT.search(text) or not any(map(str.isalnum, text)):
            continue
        if start - last_end > PAUSE:
            yield from consecutive(turns, film)
            turns = []
        if turns and text[0].islower() and not re.search(r"[!?]$|[^.]\.$", turns[-1]):
            turns[-1] = from_tokens(f"{turns[-1].removesuffix('...')} {text}")
        else:
            turns.append(text)
        last_end = end
    yield from consecutive(turns, film)
