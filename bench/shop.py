"""What stock, contacts and a reload cost in CPU time, and how well a wish for a person is heard."""

import csv
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import heading, report

import parlour
from parlour.evaluation.tally import success_rate

HEADER = ["name", "colour", "price", "stock"]
ORDER = ["a red lamp under $30", "how many are left?", "I'll take 500", "make it one"]
ORDER += ["Jo Bloggs, jo@example.org, 07700 900123", "yes"]
# Model-labelled. They were written after the detector, and nothing is tuned on them.
WISHES = """\
Sorry, but I'd like to talk to a human about this one
Any way to get a real person on here?
could you pass me to whoever handles orders
I need to speak with your manager immediately
Please can one of the staff get back to me
are there any humans working today
I don't like chatbots, give me a person
Can I have someone ring me this afternoon?
get me an agent
I want to take this up with the owner
how can I contact your team
Is there somebody I can actually talk to?
live support
may I speak to a sales assistant
this needs a person, not a computer
I'm going to need a supervisor
can you get someone for me
I'd like to make a formal complaint
please have your customer care reach out
talk to human
could an employee help me with this instead
Hi, is a real person available?
connect me to the store
I'd feel better hearing it from a human
can this be escalated
Let me have a chat with the person in charge
Need help from staff pls
I'd like somebody to phone me about a bulk order
bring me a human being
you can't help me, who can?"""
OTHERS = """\
Is this a real person typing?
It's a present for somebody I work with
which do your staff like best
my manager asked me to buy four
does it need two people to lift
I'll talk to my team first and let you know
Can a person with poor eyesight read by it?
do I have to speak to someone to order?
you're quicker than a human
who designed it
is there a support bracket
Will somebody deliver it on Saturday?
I need a desk lamp
someone said the green one is best
does it come with a contact switch
I'm an estate agent furnishing a flat
thanks, better than most customer service
is anyone else buying these
can I transfer the order to a friend
what's the owner's manual like
don't bother getting a colleague
does the light reach the floor
I can't complain about the price
a lamp that looks like a robot
Let me ask the boss and get back to you
how many people can it light a table for
can I collect it from your front desk
It's for a hotel reception
show me what a normal person would pick
let's talk about the blue ones"""


def lamps(count: int) -> list[list[object]]:
    rng = random.Random(0)
    colours = ["red", "blue", "green"]
    return [
        [f"Model {n}", rng.choice(colours), f"${rng.randint(5, 90)}", rng.randint(0, 9)]
        for n in range(count)
    ]


def write(path: Path, rows: list[list[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])


def milliseconds(job) -> float:
    start = time.process_time()
    job()
    return 1000 * (time.process_time() - start)


def per_turn(agent: parlour.Agent) -> float:
    def order() -> None:
        dialogue = agent.start()
        for text in ORDER:
            dialogue.say(text)
            dialogue.matches()

    return median(milliseconds(order) for _ in range(7)) / len(ORDER)


def costs(folder: Path, count: int) -> list[str]:
    rows = lamps(count)
    table = folder / "lamps.csv"
    write(table, rows)
    with closing(sqlite3.connect(folder / f"{count}.db")) as database, database:
        database.execute(f"CREATE TABLE lamps ({', '.join(HEADER)})")
        database.executemany("INSERT INTO lamps VALUES (?, ?, ?, ?)", rows)
    plain = parlour.load(table, book=["quantity"])
    shop = parlour.load(table, book=["quantity", "name", "email", "phone"], stock="stock")
    queried = parlour.load(f"sqlite:///{folder}/{count}.db", table="lamps")
    found = [per_turn(plain), per_turn(shop), *map(milliseconds, [shop.renewed, queried.renewed])]
    write(table, rows[1:])
    return [f"{own:,.2f}" for own in [*found, milliseconds(shop.renewed)]]


def share_heard(agent: parlour.Agent, texts: str) -> str:
    turns = [agent.start().respond(text).understood for text in texts.splitlines()]
    heard = sum(any(act[0] == "Person" for act in acts) for acts in turns)
    low, high = success_rate(heard, len(turns))["success_ci95"]
    return f"{heard} of {len(turns)} ({low:.2f} to {high:.2f})"


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        looks = ["unchanged file", "unchanged database", "reload"]
        heading("Rows; CPU ms", "turn", "turn with stock and contacts", *looks)
        for count in (1_000, 100_000):
            report(f"{count:,}", *costs(folder, count))
        write(folder / "lamps.csv", lamps(100))
        agent = parlour.load(folder / "lamps.csv", book=["quantity"])
        heading("Messages", "Heard as a wish for a person")
        report("That ask for one", share_heard(agent, WISHES))
        report("That come close", share_heard(agent, OTHERS))


if __name__ == "__main__":
    main()
