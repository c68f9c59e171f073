"""Fixed words and prompts, for where a corpus cannot supply them."""

# A reply that has only these says nothing of its own.
STOCK_WORDS = frozenset(
    """a about all alright am an and any anything are aren't as at be been but bye by can can't
    certainly could course did didn't do does doesn't don't fine for from get go going good goodbye
    got great guess had has have haven't he hello her here hi him his hope how i i'd i'll i'm i've
    idea if in is isn't it it's just kind know let let's like lot matter maybe me mean much my nice
    no not nothing now of oh ok okay on one or please problem really right say see she should sir so
    something sorry sounds sure tell thank thanks that that's the them then there they think this to
    too understand very want was we welcome well were what what's when where which who why will with
    would wrong yeah yes you you're your""".split()  # noqa: SIM905
)

PROMPTS = [
    "What did you do at the weekend?",
    "How much does this coat cost?",
    "I missed my train again this morning.",
    "Can you recommend a film for tonight?",
    "My laptop will not start.",
    "Where is the nearest post office?",
    "I have had a headache since Tuesday.",
    "What shall we cook for dinner?",
    "Do you think that it will snow?",
    "I am starting a new job next week.",
    "Who won the match yesterday?",
    "Could you explain how tides work?",
    "My daughter has just learnt to swim.",
    "I would like to open a savings account.",
    "Which language should I learn first?",
    "The neighbours were so loud last night.",
    "Is there a table free for four?",
    "I cannot decide what to give my father.",
    "How long does the flight take?",
    "Tell me something about the Romans.",
    "Our tomatoes are finally ripe.",
    "Why is this meeting so early?",
    "I have lost my keys somewhere.",
    "What kind of music do you listen to?",
    "Help me write a note to my landlord.",
    "What is seven times eight?",
    "I am nervous about my exam.",
    "Does your dog mind the rain?",
    "We are thinking of moving to the coast.",
    "How do I get better at running?",
]
