"""Generated sentences of agents, which have what corpora lack: negation, hedging, lists, chatter.

They are model-written. Their frames are `generated/frames/reply-*.txt`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from parlour.dialogue.acts import CHOICE, REFERENCE, Act, Intent
from parlour.nlu.example import DomainSchema, Example
from parlour.nlu.replies.labels import Move, Role, SlotMove

from ..generated.figures import say_number
from ..generated.rules import BUILT_IN
from ..generated.scene import Rule, Scope, TurnDraft, UnfitError
from ..generated.tables import InventedTable, trades
from ..generated.templates import frames, parse
from ..generated.turns import invent_table
from .columns import CODES, KEY, REFERENCES, code_column, filled
from .example import LabelledReply, Span

SENTENCES_PER_TABLE = 16
ABSENT = 0.1  # the share of values that the table lacks
_TODAY = Example.now.date()
_ODD_DAYS = ("Christmas Day", "New Year's Eve", "Easter Sunday", "Halloween", "the 31st of June")
_BRACKETS = str.maketrans("«»", "()")


def generate(count: int, seed: int) -> Iterator[LabelledReply]:
    """That many labelled sentences about invented tables. A seed always gives the same ones."""
    rng = Random(seed)
    while count > 0:
        table = _table(rng)
        drafts = []
        for _ in range(min(SENTENCES_PER_TABLE, count)):
            draft = TurnDraft(table, RULES, _TODAY, rng)
            with suppress(UnfitError):
                draft.expand(frames()["r_sentence"], Scope())
                drafts.append(draft)
        domain = _with_figures(table.schema, drafts, rng)
        yield from (_labelled(draft, domain) for draft in drafts)
        count -= len(drafts)


def _table(rng: Random) -> InventedTable:
    table = invent_table(rng.choice(trades()), _TODAY, rng)
    columns = [own for own in table.columns if own.tags != {"any", "ask"}]
    extra = [code_column(code, rng) for code in rng.sample(CODES, rng.randint(0, 4))]
    if not any(column.schema.is_key for column in columns) and rng.random() < 0.8:
        extra.append(code_column(KEY, rng, is_key=True))
    for column in extra:
        if all(column.schema.words != own.schema.words for own in columns):
            columns.append(column)
    schema = replace(table.schema, slots=[column.schema for column in columns])
    return replace(table, schema=schema, columns=columns)


def _with_figures(domain: DomainSchema, drafts: list[TurnDraft], rng: Random) -> DomainSchema:
    """Most figures that an agent says are cells."""
    said = [(own.schema.name, value) for draft in drafts for own, value in draft.said if own]
    slots = []
    for slot in domain.slots:
        if slot.kind in ("number", "time", "date"):
            figures = [value for name, value in said if name == slot.name and rng.random() < 0.8]
            slot = replace(slot, values=[*slot.values, *figures])
        slots.append(slot)
    return replace(domain, slots=slots)


def _labelled(draft: TurnDraft, domain: DomainSchema) -> LabelledReply:
    text, ends = _typed(draft.pieces, draft.rng)
    flags = {slot.name for slot in domain.slots if slot.kind == "flag"}
    spans = []
    slot_moves = set()
    for act, first, stop in draft.acts:
        role = Role[act.atom or "STATED"]
        if act.intent == Intent.INFORM and act.slot not in flags:
            spans.append(Span(0, ends[first], ends[stop], act.slot, [role]))
        elif act.intent == Intent.INFORM and role in (Role.STATED, Role.DENIED):
            holds = (act.value == "yes") == (role == Role.STATED)
            slot_moves.add((act.slot, SlotMove.HOLDS if holds else SlotMove.FAILS))
        elif act.intent in (Intent.REQUEST, Intent.UNKNOWN):
            is_question = act.intent == Intent.REQUEST
            slot_moves.add((act.slot, SlotMove.ASKS if is_question else SlotMove.BLANK))

    acts = [act for act, _, _ in draft.acts]
    moves = [Move[act.value] for act in acts if act.intent == Intent.NOTICE]
    unlabelled = [Move[act.value] for act in acts if act.intent == Intent.CHAT]
    asked = {act.slot for act in acts if act.intent == Intent.CLARIFY}
    if not asked and not {Move.YES, Move.NO}.intersection(moves):
        asked = {
            act.slot for act in acts if act.intent != Intent.REQUEST and draft.rng.random() < 0.4
        }
        asked |= {slot.name for slot in domain.slots if draft.rng.random() < 0.04}
        asked &= {slot.name for slot in domain.slots if not slot.is_detail}
    return LabelledReply(domain, [text], spans, moves, slot_moves, asked, unlabelled)


def _typed(pieces: list[str], rng: Random) -> tuple[str, list[int]]:
    """The sentence, and where each piece starts in it."""
    text = ""
    starts = []
    for piece in pieces:
        piece = re.sub(" +", " ", piece).translate(_BRACKETS)
        if not text or text.endswith((" ", "(")):
            piece = piece.lstrip()
        if re.match(r"[,.?!:;)](?!\d)", piece):
            text = text.rstrip()
        starts.append(len(text))
        text += piece
    starts.append(len(text))
    if rng.random() < 0.06:
        return text.lower().rstrip(), starts
    return re.sub(r"^\W*[a-z]", lambda start: start[0].upper(), text).rstrip(), starts


def _note(draft: TurnDraft, act: Act, words: str = "") -> None:
    draft.pieces.append(words)
    draft.acts.append((act, len(draft.pieces) - 1, len(draft.pieces)))


def _in_role(role: Role) -> Rule:
    def rule(draft: TurnDraft, scope: Scope) -> None:
        count = len(draft.acts)
        draft.expand_argument(scope)
        for number, (act, first, stop) in enumerate(draft.acts[count:], count):
            draft.acts[number] = (replace(act, atom=act.atom or role.name), first, stop)

    return rule


def _move(intent: Intent) -> Rule:
    return lambda draft, scope: _note(draft, Act(intent, value=str(scope.argument[0]).upper()))


def _value(draft: TurnDraft, scope: Scope) -> None:
    """Agents mostly spell a value as its table does, but sometimes make one up."""
    column = scope.about
    schema = column.schema
    rng = draft.rng
    if column.absent and rng.random() < ABSENT:
        BUILT_IN["absent"](draft, replace(scope, argument=()))
    elif column.tags & {"book_day", "book_date"} and rng.random() < ABSENT:
        draft.pieces.append(rng.choice(_ODD_DAYS))
    elif schema.is_detail and schema.kind == "number" and rng.random() < ABSENT:
        draft.pieces.append(str(rng.randint(10, 150)))
    elif schema.is_key and rng.random() < 0.8:
        draft.pieces.append(draft.draw(column, schema.values))
    elif column.figures and rng.random() < 0.45:
        figure = draft.draw(column, column.figures)
        if "price" in column.tags and rng.random() < 0.4:
            figure = f"{float(figure):,.2f}"
        draft.pieces.append((schema.unit or "{}").format(figure))
    else:
        BUILT_IN["value"](draft, scope)


def _count(draft: TurnDraft, scope: Scope) -> None:
    """A number of rows. The argument may be "one" or "few"."""
    rng = draft.rng
    many = (2, rng.choice([9, 40, 900]))
    least, most = {"one": (1, 1), "few": (2, 5)}.get("".join(map(str, scope.argument)), many)
    count = rng.randint(least, most)
    _note(draft, Act(Intent.INFORM, slot=CHOICE), say_number(str(count), rng))


def _code(draft: TurnDraft, scope: Scope) -> None:
    """A booking's reference."""
    around = draft.rng.choice([("", "")] * 12 + [("#", ""), ('"', '"')])
    draft.pieces.append(around[0])
    _note(
        draft, Act(Intent.INFORM, slot=REFERENCE), filled(draft.rng.choice(REFERENCES), draft.rng)
    )
    draft.pieces.append(around[1])


def _awaited(draft: TurnDraft, scope: Scope) -> None:
    """No words: the user has asked for the column."""
    _note(draft, Act(Intent.CLARIFY, slot=scope.about.schema.name))


def _both_values(draft: TurnDraft, scope: Scope) -> None:
    """The values of the last two columns, in order: "3 and red"."""
    for column, words in zip(draft.used[-2:], ("<r_x> and ", "<r_x>"), strict=True):
        draft.expand(parse(words), Scope(column))


RULES: dict[str, Rule] = {
    **BUILT_IN,
    **{role.name.lower(): _in_role(role) for role in Role},
    "does": _move(Intent.NOTICE),
    "maybe": _move(Intent.CHAT),
    "value": _value,
    "count": _count,
    "code": _code,
    "awaited": _awaited,
    "both_values": _both_values,
}
