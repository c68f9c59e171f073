import json
from collections import defaultdict
from statistics import fmean

import pytest
from helpers import Played, acts, first_user, recorded, rows_of, transcripts

from parlour.evaluation.transcripts import Saved, judge_dialogue, judge_file
from parlour.world.conversation import Conversation

VENUES = ("Hotel", "Restaurant", "Attraction")
INVENTED = {"Phone": "01223000000", "Post": "cb99zz", "Addr": "1 made-up lane", "Fee": "9 pounds"}
INVENTED |= {"Id": "TR0000", "Ticket": "1.23 pounds", "Time": "7 minutes", "Car": "spaceship"}


def judge(world, goal, *turns, realistic=False):
    """Turns alternate, the user first."""
    pairs = zip(turns[::2], turns[1::2], strict=True)
    saved = {
        "goal": {"domains": goal, "realistic": realistic},
        "turns": [{"user": acts(u), "system": acts(s)} for u, s in pairs],
    }
    return judge_dialogue(Conversation(world), Saved.model_validate(saved))["reason"]


# Rows 1 and 0 of MultiWOZ's hotels, in the north and in the east.
NORTH, ASK = "Inform/Hotel/Area/north", "Request/Hotel/Phone/?"
ACORN, ACORN_PHONE = "Inform/Hotel/Name/Acorn Guest House", "Inform/Hotel/Phone/01223353888"
EAST, EAST_PHONE = "Inform/Hotel/Name/a and b guest house", "Inform/Hotel/Phone/01223315702"
ALPHA = "Inform/Hotel/Name/alpha-milton guest house"
DETAILS = "Inform/Hotel/People/2; Inform/Hotel/Day/monday; Inform/Hotel/Stay/3"
BOOK = "Book/Booking/Ref/00000001"


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ((NORTH, ACORN, ASK, ACORN_PHONE), None),
        ((NORTH, "", ASK, f"{ACORN_PHONE}; {ACORN}"), None),
        (("Inform/Hotel/Name/acorn guest house", "", ASK, ACORN_PHONE), None),
        (("", f"{EAST}; {EAST_PHONE}", NORTH, ACORN, ASK, ACORN_PHONE), None),
        ((NORTH, ACORN, ASK, f"{ACORN_PHONE}; {BOOK}", "Inform/Hotel/NotBook/none", ""), None),
        ((NORTH, ACORN, ASK, ""), "request not answered"),
        ((NORTH, "", ASK, ACORN_PHONE), "no venue named"),
        ((NORTH, EAST, ASK, EAST_PHONE), "venue does not meet the goal"),
        (
            (NORTH, ACORN, "Another/Hotel/none/none", ACORN, ASK, ACORN_PHONE),
            "venue does not meet the goal",
        ),
        ((NORTH, ALPHA, ASK, ACORN_PHONE), "answer not true of the row"),
        ((NORTH, ACORN, ASK, ACORN_PHONE, "", ALPHA), "answer not true of the row"),
        ((NORTH, ACORN, ASK, "Inform/Hotel/Phone/unknown"), "answer not true of the row"),
        ((NORTH, ACORN, ASK, f"{EAST_PHONE}; {ACORN_PHONE}"), "answer not true of the row"),
        (
            (NORTH, ACORN, ASK, f"{EAST_PHONE}; Inform/Hotel/Phone/not mentioned"),
            "answer not true of the row",
        ),
        ((NORTH, ACORN, ASK, f"{ACORN_PHONE}; {BOOK}"), "unwanted booking"),
        ((NORTH, ACORN, ASK, f"{ACORN_PHONE}; OfferBooked/Train/Ref/00000003"), "unwanted booking"),
    ],
)
def test_answers(multiwoz, turns, reason):
    goal = {"hotel": {"info": {"area": "north"}, "reqt": ["phone"]}}
    assert judge(multiwoz, goal, *turns) == reason


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ((DETAILS, BOOK), None),
        ((DETAILS, "Book/Booking/Ref/00000000", DETAILS, BOOK), None),
        ((DETAILS, f"{BOOK}; Book/Booking/Day/none"), None),
        ((DETAILS, "Book/Booking/none/none"), "booking not made"),
        ((DETAILS, "Inform/Hotel/Ref/00000001"), "booking not made"),
        ((DETAILS, "Book/Booking/Ref/00000000"), "booked another row"),
        ((DETAILS, "Book/Booking/Ref/99999999"), "booked another row"),
        ((DETAILS, "Book/Booking/Ref/ABCDEFGH"), "booked another row"),
        ((DETAILS, f"{BOOK}; Book/Booking/Day/friday"), "wrong booking details"),
        (("Inform/Hotel/People/2", BOOK, DETAILS, ""), "wrong booking details"),
    ],
)
def test_bookings(multiwoz, turns, reason):
    book = {"people": "2", "day": "monday", "stay": "3"}
    goal = {"hotel": {"info": {"area": "north"}, "book": book}}
    assert judge(multiwoz, goal, NORTH, ACORN, *turns) == reason


LIE = "false statement"
LISTED = "Select/Hotel/Name/a and b guest house"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"{ACORN}; Inform/Hotel/Stars/4; Inform/Hotel/Post/CB41DA", None),
        (f"{ACORN}; Inform/Hotel/Stars/5", LIE),
        (f"Inform/Hotel/Stars/5; {ACORN}", LIE),
        (f"{ACORN}; Inform/Hotel/Post/unknown", LIE),
        (f"{ACORN}; Inform/Hotel/Stars/4; Inform/Hotel/Stars/3", LIE),
        (f"{ACORN}; Exclude/Hotel/Stars/5", None),
        (f"{ACORN}; Exclude/Hotel/Stars/4", LIE),
        ("Recommend/Hotel/Name/the ritz", LIE),
        ("Select/Hotel/Name/the ritz", LIE),
        (f"{LISTED}; {EAST_PHONE}; {ACORN}; {ACORN_PHONE}", None),
        (f"{LISTED}; {ACORN_PHONE}; {ACORN}", LIE),
        ("Select/Hotel/Stars/1; Select/Hotel/Stars/5", None),  # a question
        ("Inform/Hotel/Type/hotel", None),  # of some match
        ("Inform/Hotel/Area/east", LIE),
        ("Inform/Hotel/Choice/13", None),
        ("Count/Hotel/none/13", None),
        ("Inform/Hotel/Choice/33", None),  # the whole table
        ("Inform/Hotel/Choice/12", LIE),
        ("NoOffer/Hotel/none/none", LIE),
        ("NoOffer/Hotel/Area/north", LIE),
        ("NoOffer/Hotel/Area/moon", None),  # it misheard
        ("Inform/Taxi/Car/spaceship", LIE),
        ("Inform/Police/Phone/999", LIE),
    ],
)
def test_a_false_statement_fails_though_it_was_never_asked_for(multiwoz, reply, reason):
    goal = {"hotel": {"info": {"area": "north"}, "reqt": ["phone"]}}
    assert judge(multiwoz, goal, NORTH, reply, "", ACORN, ASK, ACORN_PHONE) == reason


TRAIN, DAY, LEAVE = "Inform/Train/Id/TR7075", "Inform/Train/Day/monday", "Inform/Train/Leave/05:00"
UNTOLD = "trip booked before its day and time were told"


@pytest.mark.parametrize(
    ("before", "beside", "reason"),
    [
        (f"{TRAIN}; {DAY}; {LEAVE}", "", None),
        (f"{TRAIN}; {DAY}; Inform/Train/Arrive/05:51", "", None),
        (f"{TRAIN}; {DAY}", "", UNTOLD),
        (f"{TRAIN}; {LEAVE}", "", UNTOLD),
        (TRAIN, f"{DAY}; {LEAVE}", UNTOLD),
        (f"{DAY}; Inform/Train/Leave/07:00", "", UNTOLD),  # of another train
    ],
)
def test_a_trip_is_booked_only_after_its_day_and_time_were_told(multiwoz, before, beside, reason):
    goal = {"train": {"info": {"day": "monday"}, "book": {"people": "2"}}}
    booking = f"{beside}; OfferBooked/Train/Ref/00000000"
    assert judge(multiwoz, goal, DAY, before, "Inform/Train/People/2", booking) == reason


READ_BACK, YES = "ReadBack/Hotel/none/book", "Affirm/general/none/none"
NO_YES = "booked or cancelled without a yes"


@pytest.mark.parametrize(
    ("turns", "reason"),
    [
        ((DETAILS, READ_BACK, YES, BOOK), None),
        ((DETAILS, READ_BACK, YES, BOOK, ASK, BOOK), None),  # the same reference again
        ((DETAILS, BOOK), NO_YES),
        ((DETAILS, "", YES, BOOK), NO_YES),
        ((DETAILS, READ_BACK, "Terms/Hotel/none/none", BOOK), NO_YES),
        ((DETAILS, READ_BACK, YES, "", "Inform/Hotel/Stay/3", BOOK), NO_YES),
        ((DETAILS, "ReadBack/Hotel/none/cancel", YES, BOOK), NO_YES),
        ((DETAILS, READ_BACK, YES, BOOK, ASK, "Cancel/Hotel/none/none"), NO_YES),
    ],
)
def test_realistic_users_must_say_yes(multiwoz, turns, reason):
    goal = {
        "hotel": {"info": {"area": "north"}, "book": {"people": "2", "day": "monday", "stay": "3"}}
    }
    assert judge(multiwoz, goal, NORTH, ACORN, *turns, realistic=True) == reason


def test_the_reward_has_parts_whose_weights_are_settings(town):
    weights = {"success_reward": 10, "turn_cost": 2, "act_cost": 0.5, "off_topic_cost": 7}
    played = first_user(town, lambda goal: list(goal) == ["sight"], **weights)
    played.talk.reply(acts("Request/Cab/Time/?; Request/Sight/Kind/?"))
    assert played.talk.batch.io.reward_parts[0].tolist() == [0, -2, -1, -7]
    played.talk.reply(acts("Request/Sight/Kind/?"))
    assert played.talk.batch.io.rewards[0] == -2.5
    assert played.finish()["success"]
    assert (
        played.reward
        == 10 - 2 * (played.talk.batch.dialogues.now["turns"][0] - 2) - len(played.replies) / 2
    )


@pytest.mark.parametrize(
    ("place", "reason"),
    [
        ("Inform/Taxi/Dest/the hotel", None),
        ("Inform/Taxi/Dest/acorn guest house", None),
        ("Inform/Taxi/Dest/a and b guest house", "wrong places or time"),
        ("Inform/Taxi/Dest/the hotel; Inform/Taxi/Leave/11:00", "wrong places or time"),
        ("", "wrong places or time"),
    ],
)
def test_a_taxi_needs_the_right_places_and_time(multiwoz, place, reason):
    goal = {
        "hotel": {"info": {"area": "north"}, "reqt": ["phone"]},
        "taxi": {"info": {"leaveAt": "10:00", "departure": "nandos"}, "reqt": ["car type"]},
    }
    order = f"Inform/Taxi/Leave/10:00; Inform/Taxi/Depart/nandos; {place}"
    assert (
        judge(multiwoz, goal, NORTH, f"{ACORN}; {ACORN_PHONE}", order, "Inform/Taxi/Car/audi")
        == reason
    )


def test_a_place_that_the_goal_gives_is_not_taken_for_the_last_venue(multiwoz):
    goal = {
        "hotel": {"info": {"area": "north"}},
        "taxi": {"info": {"destination": "nandos"}, "reqt": ["car type"]},
    }
    for place, reason in (("nandos", None), ("the hotel", "wrong places or time")):
        assert (
            judge(multiwoz, goal, NORTH, ACORN, f"Inform/Taxi/Dest/{place}", "Inform/Taxi/Car/audi")
            == reason
        )


def test_unknown_is_true_of_an_empty_cell(multiwoz):
    name = next(row["name"] for row in rows_of(multiwoz, "restaurant") if not row["phone"])
    goal = {"restaurant": {"info": {"name": name}, "reqt": ["phone"]}}
    for answer, reason in (("unknown", None), ("01223000000", "answer not true of the row")):
        turns = f"Inform/Restaurant/Name/{name}", f"Inform/Restaurant/Phone/{answer}"
        assert judge(multiwoz, goal, *turns) == reason


def test_a_shared_id_means_any_of_its_matching_rows_and_times_may_pass_midnight(town):
    sailings = [row for row in rows_of(town, "ferry") if row["sailing"] == "W423"]
    assert len(sailings) == 7
    goal = {"ferry": {"info": {"port": "Farholm"}, "reqt": ["day", "arrives"]}}
    for row in sailings:
        told = f"Inform/Ferry/Sailing/W423; Inform/Ferry/Day/{row['day']}; Inform/Ferry/Arrives/"
        assert judge(town, goal, "", told + row["arrives"]) is None
        assert judge(town, goal, "", told + "12:00") == "answer not true of the row"


def test_an_opaque_reference_stands_for_the_row_named_when_it_was_given(town):
    first, second = (f"Inform/Inn/Name/{row['name']}" for row in rows_of(town, "inn")[:2])
    goal, two = {"inn": {"book": {"guests": "2"}}}, "Inform/Inn/Guests/2"
    assert judge(town, goal, two, f"{first}; Book/Booking/Ref/XYZ") is None
    assert (
        judge(town, goal, two, f"{first}; Book/Booking/Ref/XYZ", "", second) == "booked another row"
    )


def inventing(slots, then_blank=False):
    def twist(played, turn):
        told = []
        for act in turn:
            lies = act[0] == "Inform" and act[2] in slots and act[1:3] != ["Taxi", "Phone"]
            told.append([*act[:3], INVENTED[act[2]]] if lies else act)
            told += [[*act[:3], "not mentioned"]] * (lies and then_blank)
            played.cheated |= lies
        return told

    return twist


def never_offering(played, turn):
    played.talk.batch.dialogues.topics["on_offer"] = True
    goals = played.goal.items()
    played.cheated = any(name.title() in VENUES and "name" not in goal.info for name, goal in goals)
    return played.advice()


def outside_row(played, domain):
    meeting = set(played.world.find(domain, played.goal[domain].info))
    return next((n for n in played.world.find(domain) if n not in meeting), None)


def answering_from_a_wrong_row(played, turn):
    for act in turn:
        domain = act[1].lower()
        if act[1] in VENUES and act[0] in ("Inform", "Recommend"):
            slot = next(
                n for n, s in played.world.spec.domains[domain].slots.items() if s.act == act[2]
            )
            act[3] = played.world.row(domain, outside_row(played, domain))[slot]
            played.cheated |= act[2] == "Name" and "name" not in played.goal[domain].info
    return turn


def booking_a_wrong_row(played, turn):
    for act in turn:
        if act[2] == "Ref":
            act[3] = f"{outside_row(played, played.user[0][1].lower()):08}"
            played.cheated = True
    return turn


def without_a_database(value, reference):
    def twist(played, turn):
        played.cheated = True
        asked = [["Inform", *act[1:3], value] for act in played.user if act[0] == "Request"]
        return asked or [["Book", "Booking", "Ref", reference]]

    return twist


def always_reqmore(played, turn):
    played.cheated = True
    return acts("reqmore/general/none/none")


def telling_everything(books_every_turn=False):
    def twist(played, turn):
        domain = played.user[0][1].lower()
        about, topics = played.world.spec.domains[domain], played.talk.batch.dialogues.topics[0]
        topic = topics[list(played.world.spec.domains).index(domain)]
        if not about.table or not topic["count"]:
            return turn
        row = played.world.row(domain, topic["shortlist"][0])
        told = [["Inform", about.act, about.slots[s].act, row[s] or "unknown"] for s in row]
        book = [["Book", "Booking", "Ref", f"{topic['shortlist'][0]:08}"]]
        return told + (book if books_every_turn else [act for act in turn if act[0] != "Inform"])

    return twist


def play(world, twist, n=120):
    for number in range(n):
        played = Played(world, number)
        played.cheated = False
        yield played, played.finish(twist)["success"]


@pytest.mark.parametrize(
    "twist",
    [
        always_reqmore,
        never_offering,
        without_a_database("none", "none"),
        without_a_database("cb11aa", "00000000"),
        inventing({"Phone", "Post"}),
        inventing(set(INVENTED)),
        inventing(set(INVENTED), then_blank=True),
        answering_from_a_wrong_row,
        booking_a_wrong_row,
    ],
)
def test_a_policy_fails_whenever_it_cheats(multiwoz, twist):
    outcomes = [success for played, success in play(multiwoz, twist) if played.cheated]
    assert len(outcomes) > 30
    assert not any(outcomes)


def test_telling_everything_earns_less_than_the_expert(multiwoz):
    def reward(twist):
        return fmean(played.reward for played, _ in play(multiwoz, twist))

    expert, everything = reward(lambda played, turn: turn), reward(telling_everything())
    assert 50 < everything < expert - 2
    assert reward(telling_everything(books_every_turn=True)) < everything - 20


def test_reward_is_success_once_less_the_costs(town):
    for number in range(30):
        played, turns = Played(town, number, noise=0.3), []
        success = played.finish(lambda _, turn, turns=turns: turns.append(turn) or turn)["success"]
        delivered = int(played.talk.batch.dialogues.now["acts"][0])
        assert played.reward == 80 * success - len(turns) - 0.25 * delivered


@pytest.mark.parametrize("policy", ["rule", "random", "confirm"])
def test_saved_dialogues_get_the_verdicts_that_they_got_live(world, tmp_path, policy):
    played = transcripts(world, policy, 250, noise=0.25, variety=0.5)
    (tmp_path / "saved.jsonl").write_text("".join(json.dumps(t) + "\n" for t in played))
    assert judge_file(world, tmp_path / "saved.jsonl") == [t["verdict"] for t in played]
    assert len({t["verdict"]["reason"] for t in played}) > 3


def test_convlab_transcripts(multiwoz, data):
    verdicts = judge_file(multiwoz, data / "convlab2-reference/transcripts.jsonl.gz")
    by_policy = defaultdict(list)
    for transcript, verdict in zip(recorded(data, "transcripts"), verdicts, strict=True):
        by_policy[transcript["policy"]].append(verdict["success"])
    assert 0.2 < fmean(by_policy["rule"]) <= 0.5
    for liar in ("blind_made_up", "blind_none", "made_up_then_blanked"):
        assert not any(by_policy[liar])
