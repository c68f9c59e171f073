"""Worlds from SGD and from ConvLab-3's unified format."""

import json

import pytest
from helpers import goals_met

from parlour import InputError, World
from parlour.world.importers import write_world

KILNS = [
    {"kiln_name": name, "town": town, "is_electric": electric, "phone": phone, "potters": "2"}
    for name, town, electric, phone in [
        ("Old Ember", "Ashby", "False", "555-0101"),
        ("Glaze Works", "Ashby", "True", "555-0102"),
        ("The Wheel", "Corfe", "True", "555-0103"),
    ]
]
SCHEMA = [
    {
        "service_name": "Kilns_1",
        "slots": [{"name": name} for name in [*KILNS[0], "firing_date"]],
        "intents": [
            {"name": "FindKiln", "is_transactional": False},
            {"name": "HireKiln", "is_transactional": True},
        ],
    },
    {
        "service_name": "Vans_1",
        "slots": [{"name": "destination"}, {"name": "fare"}],
        "intents": [{"name": "GetVan", "is_transactional": True}],
    },
]


def turn(speaker, service, *acts, call=None, results=()):
    frame = {"service": service}
    frame["actions"] = [{"act": act, "slot": slot, "values": []} for act, slot in acts]
    if call:
        frame["service_call"] = {"method": call[0], "parameters": call[1]}
        frame["service_results"] = [*results]
    return {"speaker": speaker, "utterance": "...", "frames": [frame]}


def find(town, *asked):
    rows = [row for row in KILNS if row["town"] == town]
    return [
        turn("USER", "Kilns_1", ("INFORM", "town"), *(("REQUEST", slot) for slot in asked)),
        turn("SYSTEM", "Kilns_1", call=("FindKiln", {"town": town, "potters": "2"}), results=rows),
    ]


def hire(day, outcome="NOTIFY_SUCCESS"):
    details = {"kiln_name": "The Wheel", "firing_date": day, "potters": "3"}
    return [turn("SYSTEM", "Kilns_1", (outcome, ""), call=("HireKiln", details))]


VAN = [
    turn("USER", "Vans_1", ("REQUEST", "fare")),
    turn("SYSTEM", "Vans_1", call=("GetVan", {"destination": "Corfe"}), results=[{"fare": "12"}]),
]
TRAINING = [
    find("Ashby", "phone"),
    find("Ashby") + find("Corfe", "phone") + VAN,
    find("Corfe") + hire("2019-03-01", "NOTIFY_FAILURE") + hire("2019-03-02"),
    hire("2019-03-03"),
]


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def write_split(folder, dialogues):
    write_json(folder / "schema.json", SCHEMA)
    records = [
        {"dialogue_id": str(number), "services": [], "turns": turns}
        for number, turns in enumerate(dialogues)
    ]
    write_json(folder / "dialogues_001.json", records)


def world_of(tmp_path, *sources):
    folder = tmp_path / "world"
    folder.mkdir(exist_ok=True)
    write_world([*sources], folder, paper_state=False)
    return World(folder)


def test_a_schema_guided_world_has_the_rows_and_goals_of_the_train_split(tmp_path):
    write_split(tmp_path / "sgd" / "train", TRAINING)
    write_split(tmp_path / "sgd" / "test", [find("Ashby", "is_electric")] * 9)
    world = world_of(tmp_path, tmp_path / "sgd")
    kilns = world.spec.domains["kilns_1"]
    assert world.spec.orders == {"kilns_1": 3, "kilns_1, vans_1": 1}
    assert world.describe()["domains"]["kilns_1"]["rows"] == 3
    assert (kilns.key, kilns.words) == ("kiln_name", "kiln")
    assert kilns.constraints == {"town": 3, "kiln_name": 1}
    assert kilns.requested == ["phone"]
    assert kilns.slots["phone"].request == 0.5
    assert kilns.slots["is_electric"].flag
    assert kilns.details == ["potters", "firing_date"]
    assert kilns.slots["firing_date"].values == {"2030-03-02": 1, "2030-03-03": 1}
    assert (kilns.book, kilns.refuse, kilns.users.change_of_mind) == (0.5, 0.5, 0.25)
    vans = world.spec.domains["vans_1"]
    assert (vans.table, vans.searched, vans.requested) == ("", ["destination"], ["fare"])
    assert goals_met(world, 200) == 1


def test_a_test_split_alone_makes_no_world(tmp_path):
    write_split(tmp_path / "sgd" / "test", TRAINING)
    with pytest.raises(InputError, match="only a test split"):
        world_of(tmp_path, tmp_path / "sgd")


def test_a_damaged_download_is_refused_by_its_place(tmp_path):
    write_split(tmp_path / "sgd" / "train", [find("Ashby"), [{"speaker": "USER"}]])
    with pytest.raises(InputError, match=r"dialogues_001.json: dialogue 2 .*no 'frames'"):
        world_of(tmp_path, tmp_path / "sgd")
    (tmp_path / "sgd" / "train" / "schema.json").unlink()
    with pytest.raises(InputError, match=r"no schema.json"):
        world_of(tmp_path, tmp_path / "sgd")


def write_unified(folder):
    slots = ["name", "price range", "phone", "book people"]
    write_json(folder / "ontology.json", {"domains": {"sauna": {"slots": dict.fromkeys(slots)}}})
    goals = [
        ("train", {"price range": "dear|cheap", "book people": "4|2"}, {}),
        ("train", {"price range": "dear", "book people": "3"}, {"phone": ""}),
        ("train", {"name": "Birch"}, {"phone": ""}),
        ("train", {"name": "Birch", "price range": "dontcare"}, {"phone": ""}),
        ("test", {"phone": "555-0104"}, {"name": ""}),
    ]
    dialogues = [
        {"dataset": "steam", "data_split": split, "dialogue_id": number, "turns": []}
        | {"goal": {"inform": {"sauna": informed}, "request": {"sauna": requested}}}
        for number, (split, informed, requested) in enumerate(goals)
    ]
    write_json(folder / "dialogues.json", dialogues)


def test_a_unified_world_takes_its_database_and_its_stated_goals(tmp_path):
    write_unified(tmp_path / "data")
    with pytest.raises(InputError, match="no rows"):
        world_of(tmp_path, tmp_path / "data")
    rows = [
        {"name": "Birch", "pricerange": "cheap", "phone": "555-0104", "location": [1, 2]},
        {"name": "Cedar", "pricerange": "dear", "phone": "555-0105", "id": "7"},
    ]
    write_json(tmp_path / "sauna_db.json", rows)
    world = world_of(tmp_path, tmp_path / "data", tmp_path / "sauna_db.json")
    sauna = world.spec.domains["sauna"]
    assert sauna.columns == ["name", "price range", "phone"]
    assert sauna.constraints == {"price range": 2, "name": 2}
    assert sauna.slots["book people"].values == {"2": 1, "3": 1}
    assert (sauna.book, sauna.refuse, sauna.users.no_match) == (0.5, 0.5, 0.25)
    assert goals_met(world, 200) == 1


@pytest.mark.parametrize(("corpus", "domains"), [("sgd", 8), ("unified/camrest/data.zip", 1)])
def test_the_expert_meets_the_goals_of_a_real_corpus(data, tmp_path, parlour_, corpus, domains):
    facts = parlour_("world", "new", data / corpus, "--out", tmp_path / "world")
    assert len(facts["domains"]) == domains
    assert parlour_("eval", "oracle", "--world", tmp_path / "world", "-n", 300)["success"] > 0.95
