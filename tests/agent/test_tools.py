import json
import re
from datetime import datetime

import jsonschema
import pytest
from helpers import cellar_rows, write_csv
from hypothesis import given
from hypothesis import strategies as st

import parlour
from parlour.agent.tools.catalogue import Catalogue
from parlour.agent.tools.toolbox import Toolbox
from parlour.bookings.ledger import Refused, TrialLedger
from parlour.bookings.proposals import OneLedger

NOW = datetime(2027, 1, 4, 9)
ROWS = cellar_rows()
ORDER = {"row_id": "wines-3", "quantity": 2, "day": "friday"}


def toolbox(world, ledger=None):
    return Toolbox(Catalogue(world), OneLedger(ledger or TrialLedger()), 0, lambda: NOW)


def from_table(folder, rows, **options):
    return parlour.load(write_csv(folder / "things.csv", rows), **options).world


def price(row):
    return float(row["Price"][1:])


@pytest.fixture
def ledger():
    return TrialLedger()


@pytest.fixture
def call(cellar, ledger):
    tools = toolbox(cellar, ledger)
    return lambda name, /, **arguments: tools.call(name, json.dumps(arguments))


class TestSchemas:
    def test_they_are_json_schema_under_names_that_model_apis_take(self, world):
        for tool in Catalogue(world).tools.values():
            function = tool.as_function["function"]
            jsonschema.Draft202012Validator.check_schema(function["parameters"])
            for name in (function["name"], *function["parameters"]["properties"]):
                assert re.fullmatch(r"[a-z][a-z0-9_]{0,63}", name)

    def test_awkward_headers_get_names_of_their_own(self, tmp_path):
        rows = [
            {"Name": name, "page": size, "class": kind, "цена": size + 1, "Größe (m²)": size + 2}
            for name, size, kind in [("Ash", 3, "tall"), ("Box", 5, "low"), ("Elm", 8, "tall")]
        ]
        tools = toolbox(from_table(tmp_path, rows))
        found = tools.call("search_things", {"page_2": 8, "class_": "tall", "min_column": 2})
        assert [row["name"] for row in found["rows"]] == ["Elm"]

    def test_a_private_column_is_nowhere(self, tmp_path):
        rows = [row | {"Staff notes": f"zebra {n}"} for n, row in enumerate(cellar_rows(20))]
        tools = toolbox(from_table(tmp_path, rows))
        everything = [tool.as_function for tool in tools.catalogue.tools.values()]
        everything.append(tools.call("look_up", {"row_id": "things-0"}))
        assert "Amber Ridge" in json.dumps(everything)
        assert not re.search("zebra|staff", json.dumps(everything), re.IGNORECASE)
        assert "error" in tools.call("count_things", {"by": "staff_notes"})
        assert "confirm" not in tools.catalogue.tools


class TestSearch:
    @pytest.mark.parametrize(
        ("filters", "fits"),
        [
            ({"colour": "red"}, lambda row: row["Colour"] == "Red"),
            ({"country": ["Chile", "Italy"]}, lambda row: row["Country"] in ("Chile", "Italy")),
            ({"min_price": 20, "max_price": "$30"}, lambda row: 20 <= price(row) <= 30),
            ({"rating": [85, 90]}, lambda row: row["Rating"] in ("85", "90")),
            ({"organic": False, "colour": None}, lambda row: row["Organic"] == "FALSE"),
            ({"grapes": "Syrah"}, lambda row: "Syrah" in row["Grapes"]),
            (
                {"all_grapes": ["Syrah", "Merlot"]},
                lambda row: "Syrah" in row["Grapes"] and "Merlot" in row["Grapes"],
            ),
            ({"max_bottled": "1 June 2016"}, lambda row: row["Bottled"] <= "2016-06-01"),
            ({"exclude": {"colour": ["Red", "White"]}}, lambda row: row["Colour"] == "Rosé"),
            ({"name": "hollow"}, lambda row: "Hollow" in row["Name"]),
        ],
    )
    def test_its_pages_hold_just_the_rows_that_fit(self, call, filters, fits):
        wanted = [f"wines-{number}" for number, row in enumerate(ROWS) if fits(row)]
        found = []
        page = {"next_page": 1}
        while "next_page" in page:
            page = call("search_wines", **filters, limit=20, page=page["next_page"])
            found += [row["row_id"] for row in page["rows"]]
        assert found == wanted
        assert page["count"] == call("count_wines", **filters)["count"] == len(wanted)

    def test_rows_are_sorted_and_spelt_as_the_table_has_them(self, call):
        found = call("search_wines", sort_by="price", descending=True)
        dearest = sorted(ROWS, key=price, reverse=True)[:5]
        assert [row["price"] for row in found["rows"]] == [row["Price"] for row in dearest]
        assert call("look_up", row_id=found["rows"][0]["row_id"])["sku"] == dearest[0]["SKU"]

    def test_a_count_by_a_list_counts_each_item(self, call):
        counted = call("count_wines", colour="Red", by="grapes")["by"]
        reds = [row for row in ROWS if row["Colour"] == "Red"]
        assert counted["Malbec"] == sum("Malbec" in row["Grapes"] for row in reds)

    def test_no_match_says_what_to_try(self, call):
        assert "Portugal" in call("search_wines", country="Portgal")["hint"]
        assert "without max_price" in call("search_wines", colour="Red", max_price=1)["hint"]


class TestBooking:
    def test_only_a_confirmation_books_and_only_once(self, call, ledger):
        proposed = call("book_wines", **ORDER)
        assert (proposed["name"], proposed["day"]) == (ROWS[3]["Name"], "Friday")
        assert ledger.standing() == []
        done = call("confirm", proposal=proposed["proposal"])
        assert call("confirm", proposal=proposed["proposal"]) == done
        [booking] = ledger.standing()
        assert (booking.reference, booking.details["quantity"]) == (done["reference"], "2")
        assert "already" in call("book_wines", **ORDER)["error"]

    def test_a_change_and_a_cancellation_wait_for_theirs(self, call, ledger):
        first = call("confirm", proposal=call("book_wines", **ORDER)["proposal"])["reference"]
        change = call("change_wines", reference=first.lower(), quantity=5)
        stale = call("cancel_booking", reference=first)
        assert ledger.standing()[0].details == {"quantity": "2", "day": "Friday"}
        second = call("confirm", proposal=change["proposal"])["reference"]
        assert "error" in call("confirm", proposal=stale["proposal"])
        assert [booking.details["quantity"] for booking in ledger.standing()] == ["5"]
        cancellation = call("cancel_booking", reference=second)
        assert ledger.standing()
        assert call("confirm", proposal=cancellation["proposal"])["status"] == "cancelled"
        assert ledger.standing() == []

    def test_the_owners_refusal_is_passed_on(self, cellar):
        class Closed(TrialLedger):
            def add(self, *_):
                raise Refused("We are shut that week.")

        tools = toolbox(cellar, Closed())
        code = tools.call("book_wines", ORDER)["proposal"]
        assert "shut that week" in tools.call("confirm", {"proposal": code})["error"]

    def test_a_date_is_read_against_the_clock(self, tmp_path):
        tools = toolbox(from_table(tmp_path, cellar_rows(20), book=["date"]))
        order = {"row_id": "things-0"}
        assert tools.call("book_things", order | {"date": "tomorrow"})["date"] == "2027-01-05"
        assert "passed" in tools.call("book_things", order | {"date": "2026-12-31"})["error"]

    def test_what_is_booked_leaves_that_days_stock(self, tmp_path):
        rows = [{"Name": name, "Berths": 3, "Hull": "wood"} for name in ("Tern", "Gull", "Skua")]
        tools = toolbox(from_table(tmp_path, rows, book=["quantity", "day"], stock="Berths"))
        order = {"row_id": "things-0", "quantity": 3, "day": "Friday"}
        rival = tools.call("book_things", order | {"quantity": 1})
        tools.call("confirm", {"proposal": tools.call("book_things", order)["proposal"]})
        assert "error" in tools.call("confirm", {"proposal": rival["proposal"]})
        assert "sold out" in tools.call("search_things", {"name": "Tern", "day": "Friday"})["hint"]
        assert tools.call("count_things", {"day": "Friday"}) == {"count": 2}
        assert tools.call("count_things", {"day": "Sunday"}) == {"count": 3}

    def test_a_contact_is_checked(self, tmp_path):
        tools = toolbox(from_table(tmp_path, cellar_rows(20), book=["email"]))
        order = {"row_id": "things-0"}
        assert "error" in tools.call("book_things", order | {"email": "not an address"})
        assert "proposal" in tools.call("book_things", order | {"email": "a@example.com"})

    def test_a_service_supplies_its_part(self, town):
        order = {"pickup": "the station", "dropoff": "The Salty Fig", "time": "7:30 pm"}
        ordered = toolbox(town).call("order_cab", order)
        assert ordered["time"] == "19:30"
        assert ordered["car"] in town.spec.domains["cab"].slots["car"].values


@pytest.mark.parametrize(
    ("name", "arguments", "cure"),
    [
        ("search_wine", {}, "did you mean 'search_wines'"),
        ("search_wines", '{"colour": ', "not JSON"),
        ("search_wines", "[1]", "one JSON object"),
        ("search_wines", {"color": "red"}, "did you mean 'colour'"),
        ("search_wines", {"max_price": "cheap"}, "max_price takes a number"),
        ("search_wines", {"page": 99}, "from 1 to 48"),
        ("search_wines", {"sort_by": "colour"}, "column of figures"),
        ("search_wines", {"exclude": {"hue": "red"}}, "takes a column: name, colour"),
        ("look_up", {"row_id": "wines-240"}, "take one from a search"),
        ("book_wines", {"row_id": "wines-1", "day": "Monday"}, "needs quantity"),
        ("book_wines", ORDER | {"quantity": -2}, "cannot be"),
        ("book_wines", ORDER | {"day": "Blursday"}, "It can be Monday"),
        ("cancel_booking", {"reference": "ABC"}, "no standing booking"),
        ("confirm", {"proposal": "yes"}, "propose first"),
    ],
)
def test_an_error_says_how_to_mend_the_call(cellar, name, arguments, cure):
    assert cure in toolbox(cellar).call(name, arguments)["error"]


def test_no_arguments_raise_or_book(cellar):
    ledger = TrialLedger()
    tools = toolbox(cellar, ledger)
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
    leaves |= st.sampled_from(["wines-1", "price", "Red", "dontcare", "2020-01-01", "1e99"])
    values = leaves | st.lists(leaves, max_size=2) | st.dictionaries(leaves.map(str), leaves)

    @given(st.data())
    def check(data):
        for tool in tools.catalogue.tools.values():
            names = [*tool.required, data.draw(st.sampled_from([*tool.parameters]))]
            json.dumps(tools.call(tool.name, {name: data.draw(values) for name in names}))

    check()
    assert ledger.standing() == []
