"""Film scripts as ScriptBase keeps them: plain text, with the layout of the page."""

import re
from collections.abc import Iterator
from itertools import pairwise

from parlour.corpora.records import RecordedDialogue, RecordedTurn

MIN_SPEECHES = 20  # with fewer, the text is not taken for a script
_SCENE = re.compile(r"[\dA-Z.\s]*\b(INT|EXT|INTERIOR|EXTERIOR)\b")
_CUE = re.compile(r"([A-Z][A-Z\d .'#&/-]{0,30}?)\s*(\(.*\))?")
_INLINE = re.compile(r"([A-Z][a-z]+): +(\S.*)")  # transcripts put the name on the same line
_DIRECTION = re.compile(r"\([^)]*\)")
_NOT_A_NAME = re.compile(r"\b(CUT|FADE|DISSOLVE|CONTINUED|ANGLE|SHOT|CLOSE|OMITTED|POV)\b")


def from_script(text: str, place: str) -> list[RecordedDialogue]:
    """Return a dialogue for each scene in which two or more people speak."""
    lines = [line.rstrip() for line in text.expandtabs().splitlines()]
    if sum(bool(line and below) for line, below in pairwise(lines)) < len(lines) / 50:
        lines = "\n".join(lines).replace("\n\n", "\n").split("\n")  # double-spaced
    scenes = [turns for turns in _scenes(lines) if len(turns) > 1]
    if sum(map(len, scenes)) < MIN_SPEECHES:
        return []
    return [RecordedDialogue(f"{place}#{n}", turns, group=place) for n, turns in enumerate(scenes)]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _scenes(lines: list[str]) -> Iterator[list[RecordedTurn]]:
    turns: list[RecordedTurn] = []
    for number, line in enumerate(lines):
        if _SCENE.match(line.strip()):
            yield turns
            turns = []
            continue
        speaker = speech = ""
        if inline := _INLINE.fullmatch(line):
            speaker = inline[1]
            speech = " ".join(_DIRECTION.sub(" ", inline[2]).split())
        elif (cue := _CUE.fullmatch(line.strip())) and not _NOT_A_NAME.search(line):
            speaker = cue[1].strip()
            speech = _speech(lines[number + 1 : number + 60], _indent(line))
        if speech and turns and turns[-1].speaker == speaker:
            turns[-1] = RecordedTurn(speaker, f"{turns[-1].text} {speech}")
        elif speech:
            turns.append(RecordedTurn(speaker, speech))
    yield turns


def _speech(lines: list[str], cue_indent: int) -> str:
    """Return the block under a name. It is indented less than the name, and action less still."""
    block: list[str] = []
    margin = None
    gap = 1 if lines[:1] == [""] else 0  # after a gap, only the indent tells a name from a heading
    for line in lines[gap:]:
        if not line.strip() or (margin is not None and _indent(line) < margin - 2):
            break
        if margin is None and not line.lstrip().startswith("("):
            margin = _indent(line)
        block.append(line)
    speech = " ".join(_DIRECTION.sub(" ", " ".join(block)).split())
    is_spoken = margin is not None and margin + gap <= cue_indent and not speech.isupper()
    return speech if is_spoken else ""
