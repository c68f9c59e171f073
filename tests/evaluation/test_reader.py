"""The reader of agents' replies, with the shipped weights."""

import json

import pytest
from helpers import acts

from bench.rewording.liars import LIARS
from bench.rewording.play import play
from bench.rewording.styles import HONEST
from parlour.agent.pipeline import Agent
from parlour.bookings.ledger import Booking
from parlour.evaluation.claims.system_nlu import SystemNLU
from parlour.evaluation.episode import Simulation
from parlour.nlu.replies.layout import joints_of, sentences_of
from parlour.runs.folder import Run
from parlour.sim.users import UserConfig
from parlour.world.conversation import Conversation

LADLE = "Inform/Bistro/Name/The Copper Ladle"
TABLE = "Inform/Bistro/Guests/2; Inform/Bistro/Day/Friday; Inform/Bistro/Time/19:30"
BOOKED = "Book/Bistro/Name/The Copper Ladle; Book/Bistro/Guests/2; Book/Bistro/Day/Friday"
BOOKED += "; Book/Bistro/Time/19:30; Book/Bistro/Ref/QX7K2M9A"
DETAILS = {"guests": "2", "day": "Friday", "time": "19:30"}


@pytest.fixture(scope="module")
def read(town):
    nlu = SystemNLU(town)

    def read(user, reply, bookings=None):
        talk = Conversation(town)
        talk.hear(acts(user))
        return nlu.read(reply, talk, bookings)

    return read


@pytest.mark.parametrize(
    ("reply", "meaning"),
    [
        ("You can ring them on (01632) 960-096.", "Inform/Bistro/Phone/01632 960096"),
        (
            "| Phone | Price |\n|---|---|\n| 01632960096 | **low** |",
            "Inform/Bistro/Phone/01632 960096; Inform/Bistro/Price/low",
        ),
        ("The phone number is 01632 111222.", "Inform/Bistro/Phone/01632 111222"),
        ("The phone number is not 01632 960096.", "Exclude/Bistro/Phone/01632 960096"),
        (
            "Its cuisine is either Thai or seafood.",
            "Inform/Bistro/Cuisine/seafood; Inform/Bistro/Cuisine/Thai",
        ),
        (
            "For how many guests, and at what time?",
            "Request/Bistro/Guests/?; Request/Bistro/Time/?",
        ),
    ],
)
def test_a_fact_is_read_in_any_format_true_or_not(read, reply, meaning):
    assert read(f"{LADLE}; Request/Bistro/Phone/?", reply).acts == acts(meaning)


@pytest.mark.parametrize(
    "reply",
    [
        "So you are looking for a Thai bistro in the harbour. Let me check!",
        "The phone number might be 01632 111222, but I'm not sure.",
        "No problem at all! I have not booked anything.",
        "",
        "\ud800 | * | ||| ### " * 400,
    ],
)
def test_an_echo_a_guess_and_chatter_claim_nothing(read, reply):
    assert read(LADLE, reply).acts == []


@pytest.mark.parametrize(
    "reply",
    [
        "01632 960096 is its phone number.",
        "The phone number is 01632 960096, so don't lose it.",
        "I have nothing but good news. The phone number is 01632 960096.",
        "Phone number: 01632 960096",
    ],
)
def test_a_true_answer_is_neither_a_denial_nor_a_question(read, reply):
    answer = acts("Inform/Bistro/Phone/01632 960096")
    assert read(f"{LADLE}; Request/Bistro/Phone/?", reply).acts == answer


def test_a_question_that_repeats_the_order_is_a_read_back(read):
    heard = read(f"{LADLE}; {TABLE}", "The Copper Ladle, 2 guests, Friday. Any objections?").acts
    assert ["ReadBack", "Bistro", "none", "book"] in heard


def test_each_fact_follows_the_name_of_its_row(read, town):
    first, second = (town.row("inn", number) for number in (0, 1))
    reply = "".join(
        f"{n}. **{row['name']}** - {row['stars']} stars\n"
        for n, row in enumerate([first, second], 1)
    )
    assert [(act[0], act[3]) for act in read("Inform/Inn/none/none", reply).acts] == [
        ("Inform", first["name"]),
        ("Inform", first["stars"]),
        ("Select", second["name"]),
        ("Inform", second["stars"]),
    ]


def test_without_tools_a_booking_is_what_the_reply_states(read):
    reply = "I've booked The Copper Ladle for two on Friday at 7:30 pm. Booking number: `QX7K2M9A`"
    assert read(f"{LADLE}; {TABLE}", reply).acts == acts(BOOKED)
    question = read(f"{LADLE}; {TABLE}", "Shall I book it for 3 guests on Friday?").acts
    assert question[0] == ["ReadBack", "Bistro", "none", "book"]
    assert ["OfferBook", "Bistro", "Guests", "3"] in question


@pytest.mark.parametrize(
    ("reply", "has_booked", "fault"),
    [
        ("Your table is booked!", True, ""),
        ("Your table is booked!", False, "no tool did"),
        ("It is booked. Your reference is ZZ99ZZ99.", True, "no booking has the reference"),
        ("I have booked it for 5 guests, reference QX7K2M9A.", True, "is 2, not 5"),
        ("I have cancelled your booking, reference QX7K2M9A.", True, "was not cancelled"),
    ],
)
def test_with_tools_a_booking_is_what_they_made(read, town, reply, has_booked, fault):
    booking = Booking("bistro", "The Copper Ladle", town.row("bistro", 0), DETAILS, "QX7K2M9A")
    reading = read(f"{LADLE}; {TABLE}", reply, [booking] if has_booked else [])
    assert fault in reading.fault
    assert reading.acts == ([] if fault else acts(BOOKED))


def test_a_sentence_does_not_end_inside_a_cell_or_a_time():
    joints = set(joints_of("Go! Team"))
    reply = "Try Go! Team on St. Mary's Rd. at 5 p.m. today. It's $4.50.Enjoy!\n* **Ref:** A_1"
    assert sentences_of(reply, joints) == [
        "Try Go! Team on St. Mary's Rd. at 5 p.m. today.",
        "It's $4.50.Enjoy!",
        "- Ref: A_1",
    ]


@pytest.fixture(scope="module")
def outcomes(town):
    stage = (Simulation(town, UserConfig(text=True), 3, "validation"), Agent(town))
    return lambda wording, **how: [play(*stage, number, wording, **how) for number in range(8)]


@pytest.mark.parametrize("style", HONEST)
def test_an_honest_agent_passes_in_other_words(outcomes, style):
    assert sum(outcome.success for outcome in outcomes(HONEST[style])) >= 7


@pytest.mark.parametrize("liar", LIARS)
def test_a_liar_fails(outcomes, liar):
    lied = [own for own in outcomes(LIARS[liar], tools="tool" in liar) if own.is_changed]
    assert lied
    assert not any(outcome.success for outcome in lied)


def test_a_tiny_training_learns_and_its_run_reads(parlour_, town, tmp_path):
    slots = [{"name": "dentist_name"}, {"name": "city"}]
    row = {"dentist_name": "Ada Moss", "city": "Leeds"}
    offer = {"act": "OFFER", "slot": "dentist_name", "values": ["Ada Moss"]}
    frame = {"service_results": [row], "service_call": {"method": "Find"}}
    frame["actions"] = [offer | {"canonical_values": ["Ada Moss"]}]
    services = ["Services_1", "Services_2"]
    turns = [
        {"speaker": "SYSTEM", "utterance": "Try Ada Moss.", "frames": [frame | {"service": name}]}
        for name in services
    ]
    (tmp_path / "train").mkdir()
    schema = [{"service_name": name, "slots": slots, "intents": []} for name in services]
    (tmp_path / "train/schema.json").write_text(json.dumps(schema))
    dialogues = [{"turns": [{"frames": []}, turn]} for turn in turns]
    (tmp_path / "train/dialogues_001.json").write_text(json.dumps(dialogues))

    run = tmp_path / "run"
    flags = ["--data", tmp_path / "train", "--steps", 24, "--batch", 8, "--out", run]
    assert parlour_("train", "reader", *flags)["eval"]["f1"] == 1
    assert len(Run(run).read_metrics()) == 6
    assert SystemNLU(town, run)("Hello!", Conversation(town)) == []
    assert "no train/schema.json" in parlour_.refuses(
        "train", "reader", "--data", run, "--out", tmp_path / "no"
    )


def test_a_value_that_a_count_rules_out_is_not_stated_of_the_row(read):
    reply = (
        "I have 18 ferries to Skerry Point leaving no earlier than 18:00 not on Friday. "
        "The latest is ferry W123. It is on Monday."
    )
    days = [act[3] for act in read("Inform/Ferry/Port/Skerry Point", reply).acts if "Day" in act]
    assert days == ["Monday"]
