"""A customer's name, email and phone, a wish for a person, and idioms, in their own words."""

import pytest
from talking import NOW, TEAS, Talk, agent_for

import parlour
from parlour import InputError
from parlour.bookings.ledger import TrialLedger

ORDER = "Book; Inform/name/Hojicha; Inform/quantity/2"
JO = "Jo Blogs, jo@example.org, 07700 900123"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    book = ["quantity", "name", "email", "phone"]
    return agent_for(tmp_path_factory.mktemp("shop"), TEAS, book=book, phone_region="gb")


def contacts_after(agent, *texts):
    talk = Talk(agent)
    talk(ORDER)
    for text in texts:
        talk.dialogue.say(text)
    assert talk.offer == "Hojicha"
    assert talk.booked == []
    details = talk.dialogue.state.proposal.details
    return "|".join(details.get(name, "") for name in ("customer name", "email", "phone"))


@pytest.mark.parametrize(
    ("text", "contacts"),
    [
        ("it's Jo Bloggs, jo@example.org", "Jo Bloggs|jo@example.org|"),
        ("Sure! I'm Li Wei and my email is li+t@Example.COM.", "Li Wei|li+t@example.com|"),
        ("name: Ana de la Cruz; tel: +34 612 345 678", "Ana de la Cruz||+34612345678"),
        ("sam\nsam at example dot org\n(020) 7946 0018", "sam|sam@example.org|+442079460018"),
        ("Dr. J. O'Neil-Smith", "Dr. J. O'Neil-Smith||"),
        ("priya", "priya||"),
        ("cheerio", "||"),
        ("Smoky Pine", "Smoky Pine||"),
        ("india green", "india green||"),
        ("An Nguyen", "An Nguyen||"),
        ("李明", "李明||"),
        ("jo@example", "||"),
        ("0770 12", "||"),
        ("make it three", "||"),
        ("how much is it?", "||"),
    ],
)
def test_the_answer_to_whose_order_it_is(shop, text, contacts):
    assert contacts_after(shop, text) == contacts


@pytest.mark.parametrize(
    ("text", "contacts"),
    [
        ("no, Bloggs", "Jo Bloggs|jo@example.org|+447700900123"),
        ("change the name to Sam Hill", "Sam Hill|jo@example.org|+447700900123"),
        ("yes, but my email is jb@example.org", "Jo Blogs|jb@example.org|+447700900123"),
        ("jo@example.com, not jo@example.org", "Jo Blogs|jo@example.com|+447700900123"),
        ("no, the number is wrong", "Jo Blogs|jo@example.org|"),
        ("my name is spelt wrong", "|jo@example.org|+447700900123"),
    ],
)
def test_a_correction_of_the_read_back_books_nothing(shop, text, contacts):
    assert contacts_after(shop, JO, text) == contacts


def test_contacts_are_given_once_and_can_be_changed(shop):
    dialogue = shop.start(now=NOW)
    assert "3 black teas" in dialogue.say("Hi, I'm Rose Green. Do you have a black tea?")
    assert "your email address and phone number?" in dialogue.say("I'll take two")
    assert "without your details" in dialogue.say("why do you need that?")
    assert "does not look like an email address" in dialogue.say("rose@example 07700 900123")
    dialogue.say("rose@example.org")
    dialogue.say("yes")
    dialogue.say("my email is actually rg@example.org")
    dialogue.say("yes")
    [booking] = dialogue.bookings()
    assert booking["name"] == "First Flush"
    assert [*booking["details"].values()] == ["2", "Rose Green", "rg@example.org", "+447700900123"]
    assert "rg@example.org" in dialogue.say("I'd also like one Hojicha")


def test_a_programs_contacts_are_checked_too(shop):
    dialogue = shop.start(now=NOW)
    details = {"Name": "Hojicha", "Quantity": "1", "Customer_name": "Jo", "Phone": "07700900123"}
    order = [["Inform", "Tea", *own] for own in details.items()] + [["Request", "Tea", "Ref", "?"]]
    dialogue.act([*order, ["Inform", "Tea", "Email", "nowhere"]])
    assert dialogue.bookings() == []
    dialogue.act([*order, ["Inform", "Tea", "Email", "jo@example.org"]])
    assert dialogue.bookings()[0]["details"]["phone"] == "+447700900123"


@pytest.mark.parametrize("text", [False, True])
def test_simulated_users_give_their_contacts(shop, text):
    assert parlour.evaluate(shop.world.folder, n=30, text=text)["success"] > 0.8


def test_an_unknown_region_is_refused(tmp_path):
    with pytest.raises(InputError, match="'UK' is not a country's code"):
        agent_for(tmp_path, TEAS, book="phone", phone_region="UK")


class Switchboard(TrialLedger):
    is_trial = False

    def __init__(self):
        super().__init__()
        self.messages = []

    def call_person(self, message):
        self.messages.append(message)


@pytest.mark.parametrize(
    ("text", "is_wish"),
    [
        ("Could I talk to one of your staff?", True),
        ("human please", True),
        ("please escalate", True),
        ("are you a real person?", False),
        ("I don't want to talk to a human", False),
        ("a tea for someone who likes smoke", False),
    ],
)
def test_the_owner_is_told_of_a_wish_for_a_person(shop, text, is_wish):
    ledger = Switchboard()
    assert ("left a message" in shop.start(ledger=ledger).say(text)) == is_wish
    assert ledger.messages == ([text] if is_wish else [])


def test_a_trial_promises_no_person_and_the_rest_of_the_turn_is_answered(shop):
    said = shop.start().say("How much is Hojicha? And can I speak to a manager?")
    assert "$6" in said
    assert "nobody" in said


def test_everyday_idioms(tmp_path):
    table = "name,colour,winery,price\nAsh,red,Oakes,£8\nMoss,red,Fold,£19\nDune,white,Fold,£30\n"
    dialogue = agent_for(tmp_path, table, "wines.csv").start()
    assert "one red wine" in dialogue.say("a red under a tenner")
    assert "Oakes" in dialogue.say("who makes it?")
    assert "Dune" in dialogue.say("scrap that. what's the most expensive?")
