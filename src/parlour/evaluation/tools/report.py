"""An agent with tools, for people to read: its scores, and dialogues with their calls."""

from typing import Any

from parlour.evaluation.readable import TranscriptWriter
from parlour.evaluation.summary import rate_with_interval
from parlour.evaluation.transcripts import Transcript
from parlour.runs.report import Section

MAX_RESULT = 400  # characters of a tool's result that are shown

_SPEAKERS = {"user": "user", "assistant": "agent", "tool": "result"}


def trials_section(scores: dict[str, Any]) -> Section:
    """pass^k, and the tokens used."""
    trials = scores["trials"]
    rows = [(f"pass^{k}", f"{rate:.4f}") for k, rate in enumerate(scores["pass_by_k"][:-1], 1)]
    rows.append((f"pass^{trials}", rate_with_interval(scores, "pass_k")))
    if scores["tokens"]:
        used = "{tokens:,}: {prompt_tokens:,} read, {completion_tokens:,} written".format(**scores)
        rows.append(("tokens", used))
    return Section(f"Over {trials} {'trial' if trials == 1 else 'trials'} with each user", (), rows)


def dialogue_section(writer: TranscriptWriter, transcript: Transcript) -> Section:
    """The goal, every message, and the verdict."""
    plain = writer.section(transcript)
    goal, *_, verdict = plain.rows
    rows = [goal]
    for message in transcript["messages"][1:]:
        text = message["content"]
        if message["role"] == "tool" and len(text) > MAX_RESULT:
            text = f"{text[:MAX_RESULT]}\N{HORIZONTAL ELLIPSIS}"
        if text:
            rows.append((_SPEAKERS[message["role"]], text))
        for call in message.get("tool_calls", []):
            rows.append(("call", "{name} {arguments}".format(**call["function"])))
    return Section(f"{plain.title}, trial {transcript['trial']}", (), [*rows, verdict])
