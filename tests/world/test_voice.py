"""The owner's templates word the replies, and can neither run nor hide anything."""

import json

import pytest
from talking import TEAS, Talk, agent_for

from parlour import Agent, InputError, World

ORDER = "Book; Inform/name/Hojicha; Inform/quantity/2"


@pytest.fixture(scope="module")
def teas(tmp_path_factory):
    table = TEAS.replace("Monkey King", "{{ 7 * 7 }}").replace("flavours", "items")
    return agent_for(tmp_path_factory.mktemp("teas"), table, book=["quantity"]).world


@pytest.fixture
def voiced(teas, tmp_path):
    def agent(**templates):
        teas.copy_to(tmp_path / "world")
        lines = [f"{kind} = {json.dumps(source)}\n" for kind, source in templates.items()]
        with (tmp_path / "world" / "world.toml").open("a") as file:
            file.writelines(["[voice]\n", *lines])
        return Agent(World(tmp_path / "world"))

    return agent


def test_each_kind_of_reply_can_be_reworded(voiced):
    agent = voiced(
        name="Pip",
        greeting="{{ name }} here, with {{ nouns }}.",
        offer="Try {{ row.name }} ({{ row.items }}){% if count > 1 %}, of {{ count }}{% endif %}.",
        not_used="Eh? {{ text }}",
        read_back="{{ order | upper }}: right?",
        booked="Ta! {{ reference }}",
        trial="",
    )
    talk = Talk(agent)
    assert (agent.name, agent.greeting()) == ("Pip", "Pip here, with teas.")
    assert talk("Inform/colour/green") == "Try {{ 7 * 7 }} (jasmine, honey), of 3."
    assert talk("Unknown//{{ name }}") == 'Eh? Sorry, I could not use "{{ name }}".'
    assert talk(ORDER) == "2 × HOJICHA: right?"
    assert talk("Affirm") == f"Ta! {talk.dialogue.bookings()[0]['reference']}"


@pytest.mark.parametrize(
    "template",
    ["{% if row.colour == 'red' %}{{ order }}{% endif %}OK?", "{{ order }} {{ row.price > 3 }}"],
)
def test_a_read_back_that_fails_or_hides_the_order_is_ours(voiced, template):
    assert Talk(voiced(read_back=template))(ORDER) == "That is 2 × Hojicha. Shall I order it?"


@pytest.mark.parametrize(
    ("kind", "template", "complaint"),
    [
        ("greting", "Hi", "did you mean 'greeting'"),
        ("greeting", "{{ name", r"voice\.greeting: line 1: unexpected end"),
        ("greeting", "{{ reference }}", "unknown value 'reference'"),
        ("greeting", "x" * 1001, "more than 1,000 characters"),
        ("greeting", "{{ 'x' * 10 ** 10 }}", "no loops, calls or arithmetic"),
        ("greeting", "{% for x in text %}{% endfor %}", "no loops"),
        ("greeting", "{% include 'world.toml' %}", "no loops"),
        ("greeting", "{{ text.__class__ }}", "only `row` has parts"),
        ("greeting", "{{ text | center(10000000000) }}", "unknown filter"),
        ("greeting", "{{" + "(" * 400 + "1" + ")" * 400 + "}}", "nested too deeply"),
        ("offer", "{{ row.prize }}", "did you mean 'price'"),
        ("read_back", "Shall I?", "must state {{ order }}"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_template_is_refused_when_the_world_is_opened(voiced, kind, template, complaint):
    with pytest.raises(InputError, match=complaint):
        voiced(**{kind: template})
