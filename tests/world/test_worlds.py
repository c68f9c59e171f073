import csv
import io
import json
import shutil
import zipfile

import pytest
from helpers import edited, goals_met, rows_of, transcripts

from parlour import InputError, World
from parlour.world.tables import write_table


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 4", "format: version 4 needs a newer Parlour"),
        ("format = 1", "format = ", r"world.toml: not TOML \(Invalid value \(at line 3"),
        (
            "book = 0.55",
            "book = 55",
            "domains.bistro.book: Input should be less than or equal to 1",
        ),
        ("book = 0.55", "bok = 0.55", "domains.bistro.bok: unknown setting"),
        ('"cuisine, quarter"', '"cusine, quarter"', "constraints: unknown search slot 'cusine'"),
        ('"inn, ferry"', '"inn, inn"', "orders: 'inn, inn' names a domain twice"),
        ('from = "inn.day"', 'from = "inn.date"', "links.1: unknown slot 'inn.date'"),
        ('key = "name"', 'key = "title"', "domains.bistro.key: unknown slot 'title'"),
        ("address = {", "street = {", "bistro.csv: no column for the slot 'street'"),
        ('"at least", kind = "number"', '"at least"', "slots.stars: .* needs kind"),
        ('"12:00", "13:00"', '"noonish", "13:00"', "bistro.slots.time: 'noonish' is not a time"),
        ("values = [1, 2, 3, 4, 5, 6]", "values = []", "slots.guests: .* needs `values`"),
        ('"bistro.csv"', '"../bistro.csv"', "table: must be the name of a file"),
        ('"bistro.csv"', '"cafe.csv"', "cafe.csv: no such file"),
        ("address = {", 'address = { act = "Phone",', "the act name 'Phone' is taken"),
    ],
)
def test_a_broken_spec_is_named_with_its_place(town, tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        edited(town, tmp_path, old, new)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "X,harbour,1 Road,many,50,1,sea",
            "inn.csv, line 2, column 'stars': 'many' is not a number",
        ),
        ('X,harbour,1 Road,3,"1,5",1,sea', "line 2, column 'rate': '1,5' is not a number"),
        (",harbour,1 Road,3,50,1,sea", "line 2, column 'name': the key"),
        ("X,harbour", "line 2: 2 cells under a header of 7"),
        ("X,harbour,1, Road,3,50,1,sea", "line 2: 8 cells under a header of 7"),
        ('"X,harbour,1 Road,3,50,1,sea', "inn.csv, line 42: not a table"),
    ],
)
def test_a_broken_table_is_named_with_its_line(town, tmp_path, line, message):
    with pytest.raises(InputError, match=message):
        edited(town, tmp_path, "view\n", f"view\n{line}\n", file="inn.csv")


def test_a_row_of_totals_is_not_taken_for_a_venue(town, tmp_path):
    last = (town.folder / "inn.csv").read_text().splitlines()[-1]
    with pytest.raises(InputError, match="line 42: this looks like a row of totals"):
        edited(town, tmp_path, last, f"{last}\nTotal,,,120,3900,,", file="inn.csv")


def test_numbers_match_however_they_are_written(town):
    found = [town.find("inn", {"rate": rate}) for rate in (80, "80.00", "+8E+01")]
    assert (
        found == [[n for n, row in enumerate(rows_of(town, "inn")) if int(row["rate"]) <= 80]] * 3
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_table_saved_by_a_spreadsheet_reads_the_same(town, tmp_path, delimiter, encoding):
    rows = rows_of(town, "inn")
    rows[0]["name"] = "Café Größe, \u2018le vrai\u2019"
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([["Inns of the town"], [], [f" {name.upper()} " for name in rows[0]] + [""]])
    for row in rows:
        writer.writerows([[*row.values(), ""], [""] * 8])
    shutil.copytree(town.folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "inn.csv").write_bytes(text.getvalue().encode(encoding))
    assert rows_of(World.open(tmp_path), "inn") == rows


def test_a_slot_added_by_hand_reaches_state_acts_and_goals(town, tmp_path):
    shutil.copytree(town.folder, tmp_path / "copy")
    rows = [row | {"wheelchair access": "yes"} for row in rows_of(town, "sight")]
    write_table(tmp_path / "copy/sight.csv", list(rows[0]), rows)
    world = edited(
        World.open(tmp_path / "copy"),
        tmp_path / "new",
        "ticket =",
        '"wheelchair access" = { request = 1 }\nticket =',
    )
    assert world.state_size() > town.state_size()
    assert "Inform', 'Sight', 'Wheelchair_access', 'yes'" in str(transcripts(world, n=30))
    assert goals_met(world, 500) == 1


def test_a_wide_sparse_table_still_gives_solvable_goals(tmp_path):
    names = [f"c{n}" for n in range(120)]
    rows = [{name: f"{name} {row}" for name in names} for row in range(70)]
    write_table(tmp_path / "t.csv", names, rows)
    slots = "".join(f'{name} = {{ search = "equal" }}\n' for name in names[:-1])
    (tmp_path / "world.toml").write_text(
        f'name = "w"\n[domains.t]\ntable = "t.csv"\nconstraints = ["{", ".join(names[:12])}"]\n'
        f"[domains.t.slots]\n{slots}c119 = {{ request = 0.000001 }}"
    )
    assert goals_met(World.open(tmp_path), 50) == 1


def test_multiwoz_has_all_its_domains_rows_and_acts(parlour_, multiwoz):
    shown = parlour_("world", "show", multiwoz.folder)
    rows = {name: domain["rows"] for name, domain in shown["domains"].items()}
    assert rows == {
        "attraction": 79,
        "restaurant": 110,
        "train": 2828,
        "hotel": 33,
        "taxi": 0,
        "hospital": 66,
        "police": 1,
    }
    assert (shown["acts"], shown["actions"], shown["paper_state_size"]) == (209, 500, 340)
    assert parlour_("world", "show", multiwoz.folder, "--preset", "paper")["state_size"] == 340


def unzipped(data, name):
    with zipfile.ZipFile(data / "multiwoz21" / name) as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_packing_and_the_test_split_make_no_difference(parlour_, multiwoz, data, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in ("db.zip", "val.json.zip", "sys_da_voc.txt", "usr_da_voc.txt"):
            archive.write(data / "multiwoz21" / name, f"multiwoz/{name}")
        archive.writestr("multiwoz/test.json", "never read")
    parlour_("world", "new", tmp_path / "all.zip", "--out", tmp_path / "world")
    assert files_of(tmp_path / "world") == files_of(multiwoz.folder)


def test_the_original_layout_with_a_train_split(parlour_, data, tmp_path):
    dialogues = json.loads(unzipped(data, "val.json.zip")["val.json"])

    def only(d, name):
        return [k for k, v in d["goal"].items() if v and k not in ("message", "topic")] == [name]

    test = [key for key, dialogue in dialogues.items() if only(dialogue, "train")]
    acts = {
        key: {
            str(n): turn.pop("dialog_act") or "No Annotation"
            for n, turn in enumerate(d["log"][1::2], 1)
        }
        for key, d in dialogues.items()
    }
    files = unzipped(data, "db.zip") | {
        "data.json": json.dumps({f"{key}.json": d for key, d in dialogues.items()}),
        "dialogue_acts.json": json.dumps(acts),
        "testListFile.json": "".join(f"{key}.json\n" for key in test),
        "taxi_db.json": '[ "taxi_colors": ["black"] ]',
        "hospital_db.json": '# Addenbrookes\n[{"department": "urology", "phone": "01223256650"}]',
    }
    with zipfile.ZipFile(tmp_path / "MULTIWOZ2.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"MULTIWOZ2 2/{name}", content)
            archive.writestr(f"__MACOSX/._{name}", "\0")
    shown = parlour_("world", "new", tmp_path / "MULTIWOZ2.zip", "--out", tmp_path / "world")
    world = World.open(tmp_path / "world")
    assert (len(shown["domains"]), shown["actions"]) == (7, shown["acts"] + 291)
    assert test
    assert "train" not in world.spec.orders
    assert world.spec.orders["hotel"] == sum(only(d, "hotel") for d in dialogues.values())
    assert all(order.endswith("taxi") for order in world.spec.orders if "taxi" in order)
    assert "Taxi-Inform-Car-1 Taxi-Inform-Phone-1" in (world.folder / "composites.txt").read_text()
    assert goals_met(world, 2000) >= 0.995


def test_tables_alone_are_enough(parlour_, data, tmp_path):
    parlour_(
        "world", "new", data / "multiwoz21/db.zip", "--out", tmp_path / "w", "--preset", "paper"
    )
    world = World.open(tmp_path / "w")
    assert world.state_size() == world.positions.paper_size
    assert goals_met(world, 2000) >= 0.995


def test_a_bad_download_leaves_nothing_behind(parlour_, data, tmp_path):
    (tmp_path / "db.zip").write_bytes((data / "multiwoz21/db.zip").read_bytes()[:9000])
    for source, cause in (
        (tmp_path, "db.zip: cannot be unpacked"),
        (data / "taskmaster", "nor MultiWOZ"),
    ):
        assert cause in parlour_.refuses("world", "new", source, "--out", tmp_path / "w")
        assert [path.name for path in tmp_path.iterdir()] == ["db.zip"]
