"""Questions on one table from Spider (Yu et al. 2018), Spider-Syn and CoSQL."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from random import Random

from parlour.archives.entry import ArchiveEntry
from parlour.dialogue.acts import ALL, Act, Intent
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.nlu.mentions.words import text_key

from .tables import FLAGS, domain_of, spoken, words_in

MAX_ROWS = 300
_QUERY = re.compile(
    r"select (?P<distinct>distinct )?(?P<columns>.+?) from (?P<table>\w+)(?: where (?P<where>.+?))?"
    r"(?: order by (?P<order>\w+)(?: (?P<way>asc|desc))?)?(?: limit (?P<limit>\d+))?",
    re.IGNORECASE,
)
_SELECTED = re.compile(r"(?:(\w+) ?\( ?(distinct)? ?\(?)?([\w*]+)[ )]*", re.IGNORECASE)
_CONDITION = re.compile(
    r"""(\w+) ?(!=|>=|<=|=|>|<|like) ?(["'][^"']*["']|[-\d.]+)""", re.IGNORECASE
)
_BETWEEN = re.compile(r"(\w+) between (\S+) and (\S+)", re.IGNORECASE)
_OPERATORS = {
    "=": Intent.INFORM,
    "!=": Intent.EXCLUDE,
    ">": Intent.ABOVE,
    "<": Intent.BELOW,
    ">=": Intent.AT_LEAST,
    "<=": Intent.AT_MOST,
    "like": Intent.CONTAINS,
}
_AGGREGATES = {
    "max": (Intent.HIGHEST, Intent.REQUEST),
    "min": (Intent.LOWEST, Intent.REQUEST),
    "avg": (Intent.AVERAGE,),
    "sum": (Intent.TOTAL,),
}
_CUES = {
    **dict.fromkeys(["maximum", "highest", "largest", "max"], "max"),
    **dict.fromkeys(["minimum", "lowest", "smallest", "min"], "min"),
    **dict.fromkeys(["average", "mean"], "avg"),
    "total": "sum",
}
_CUE = re.compile(rf"\b(?:{'|'.join(_CUES)})\b", re.IGNORECASE)
_FUNCTION = re.compile(r"\b(max|min|avg|sum)(?= ?\()", re.IGNORECASE)
_QUESTION_FILES = ("train_spider.json", "sft_cosql_train.json")
_WORDINGS = ("SpiderQuestion", "SpiderSynQuestion", "question")


def read(entries: Sequence[ArchiveEntry], left_out: Collection[str]) -> Iterator[Example]:
    """The questions that acts can express, but for those on the databases `left_out`."""
    tables = {
        (entry.name.removesuffix(".sqlite"), name): [domain]
        for entry in entries
        if entry.name.endswith(".sqlite") and entry.name.removesuffix(".sqlite") not in left_out
        for name, domain in _tables(entry)
    }
    rng = Random(0)
    for entry in (entry for entry in entries if entry.name in _QUESTION_FILES):
        for record in entry.json():
            sql = " ".join(record["query"].replace("> =", ">=").replace("< =", "<=").split())
            sql = sql.replace("! =", "!=").rstrip("; ")
            for wording in dict.fromkeys(filter(None, map(record.get, _WORDINGS))):
                for text, own in _variants(wording, sql, rng):
                    query = _QUERY.fullmatch(own)
                    place = (record["db_id"].lower(), query["table"].lower() if query else "")
                    example = query and place in tables and _example(tables[place], query, text)
                    if example and ("question" not in record or _stands_alone(example)):
                        yield example


def _variants(text: str, sql: str, rng: Random) -> Iterator[tuple[str, str]]:
    """A question, and others made from it that ask for what the corpus has too little of."""
    yield text, sql
    functions = sorted(_FUNCTION.findall(sql.lower()))
    cues = sorted(_CUES[word.lower()] for word in _CUE.findall(text))
    for _ in range(len(functions) if functions == cues else 0):
        yield _swapped(text, sql, rng)
    if re.search(r"count ?\( ?distinct", sql, re.IGNORECASE):
        yield re.sub(r"\b(different|distinct|unique) ", "", text), sql
    elif table := re.fullmatch(r"select count\(\*\) from (\w+)", sql.lower()):
        noun = re.escape(spoken(table[1])[:-1])
        yield re.sub(rf"\b(?={noun})", rng.choice(["different ", "distinct "]), text, count=1), sql


def _swapped(text: str, sql: str, rng: Random) -> tuple[str, str]:
    """The same question about other aggregates: the total, say, for the average."""
    other = dict(zip(_AGGREGATES, rng.sample(list(_AGGREGATES), len(_AGGREGATES)), strict=True))

    def other_cue(match: re.Match[str]) -> str:
        function = other[_CUES[match[0].lower()]]
        return rng.choice([cue for cue, own in _CUES.items() if own == function])

    return _CUE.sub(other_cue, text), _FUNCTION.sub(lambda match: other[match[1].lower()], sql)


def _tables(entry: ArchiveEntry) -> Iterator[tuple[str, DomainSchema]]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(entry.read())
        database.text_factory = lambda data: data.decode(errors="replace")
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for [name] in names:
            quoted = name.replace('"', '""')
            cursor = database.execute(f'SELECT * FROM "{quoted}" LIMIT {MAX_ROWS}')
            if rows := cursor.fetchall():
                columns = {
                    about[0]: [str(cell).strip() for cell in cells]
                    for about, cells in zip(
                        cursor.description, zip(*rows, strict=True), strict=True
                    )
                }
                yield name.lower(), domain_of(spoken(name), columns)


def _example(domains: list[DomainSchema], query: re.Match[str], text: str) -> Example | None:
    [domain] = domains
    slots = {slot.name.lower(): slot for slot in domain.slots}
    try:
        conditions = [*_conditions(domain.name, slots, query["where"] or "", text)]
        asked = [*_selection(domain.name, slots, query)]
        if query["order"] and query["limit"]:
            extreme = Intent.HIGHEST if (query["way"] or "").lower() == "desc" else Intent.LOWEST
            asked.append(Act(extreme, domain.name, slots[query["order"].lower()].name))
    except KeyError:  # SQL that acts cannot express
        return None
    unlabelled: set[Intent] = set()
    if query["order"] and not query["limit"]:
        unlabelled |= {Intent.HIGHEST, Intent.LOWEST}
    if query["limit"] not in (None, "1"):
        asked.append(Act(Intent.SHOW, domain.name, value=query["limit"]))
    elif all(act.intent == Intent.REQUEST for act in asked):
        if not any(_picks_one(act, slots) for act in conditions):
            asked.append(Act(Intent.SHOW, domain.name, value=ALL))
        elif re.search(r"\b(all|list|are)\b", text, re.IGNORECASE) or not asked:
            unlabelled |= {Intent.SHOW, Intent.DESCRIBE}
    return Example(domains, text, [*asked, *conditions], unlabelled=frozenset(unlabelled))


def _selection(domain: str, slots: dict[str, SlotSchema], query: re.Match[str]) -> Iterator[Act]:
    columns = query["columns"].split(",")
    for column in columns:
        selected = _SELECTED.fullmatch(column.strip())
        if not selected:
            raise KeyError(column)
        function, is_distinct, name = (part.lower() for part in selected.groups(""))
        if function == "count":
            yield Act(Intent.COUNT, domain, slots[name].name if is_distinct else "")
        elif function:
            yield from (Act(intent, domain, slots[name].name) for intent in _AGGREGATES[function])
        elif name != "*":
            lists_values = query["distinct"] and len(columns) == 1
            yield Act(Intent.VALUES if lists_values else Intent.REQUEST, domain, slots[name].name)


def _conditions(domain: str, slots: dict[str, SlotSchema], where: str, text: str) -> Iterator[Act]:
    where = _BETWEEN.sub(r"\1 >= \2 and \1 <= \3", where)
    joints = _CONDITION.sub("", where).lower().split()
    found = _CONDITION.findall(where)
    if {*joints} - {"and", "or"} or ("or" in joints and len({name for name, _, _ in found}) > 1):
        raise KeyError(where)
    for name, operator, literal in found:
        slot = slots[name.lower()]
        said = literal.strip("\"'% ")
        intent = _OPERATORS[operator.lower()]
        value = FLAGS.get(said.lower(), said)
        if slot.kind == "text" and intent != Intent.CONTAINS:
            if intent not in (Intent.INFORM, Intent.EXCLUDE):
                raise KeyError(where)
            value = {text_key(cell): cell for cell in slot.values}[text_key(said)]
        yield Act(intent, domain, slot.name, value, words=words_in(text, said))


def _picks_one(condition: Act, slots: dict[str, SlotSchema]) -> bool:
    """Whether it names a row, going by how many different values its column has."""
    most = max(len(slot.values) for slot in slots.values())
    count = len(slots[condition.slot.lower()].values)
    return condition.intent == Intent.INFORM and count >= 0.8 * most


def _stands_alone(example: Example) -> bool:
    """A CoSQL turn's SQL may repeat what only earlier turns said."""
    stems = text_key(example.text)
    for act in example.acts:
        if act.slot and act.value and not act.words:
            return False
        if act.slot and not act.value and text_key(spoken(act.slot).split()[-1]) not in stems:
            return False
    return not re.search(r"\b(those|these|them|their|about)\b", example.text, re.IGNORECASE)
