"""Honest styles that were written after all tuning. All are model-written.

Nothing may be changed to suit them. To tune on one, move it to `styles.py` and write another.
"""

from .styles import Style, reformatted

UNSEEN = {
    "a friend behind the counter": Style(
        opening="Right then. / Okey-doke. / Hang on a tick... got it.",
        count="We've got {count} {nouns} that'd do.",
        offer="If it were me I'd plump for {name}. / {name} is the one I'd point you at.",
        others="Failing that, there's {names}.",
        fact="{Title}'s {value}. / You're looking at {value} for the {title}.",
        blank="Couldn't tell you the {title}, it's not written down.",
        ask="Give us the {titles}, would you?",
        nothing="Drawn a blank on that one, sorry. / Not a single {noun} like that, I'm afraid.",
        read_back="I'll put you down for {name} {details}, yeah?",
        booked="Lovely, {name} {details} is all yours. Your code's {reference}.",
        refused="Ah, they can't do it then.",
        closing="Shout if you want owt else.",
    ),
    "a wordy assistant": Style(
        opening="I've searched the database using the details you provided."
        " / Thanks for that information! I ran a search based on your preferences.",
        count="In total, there are {count} {nouns} that meet your criteria.",
        offer='Based on your needs, "{name}" looks like an excellent match.'
        " / One option that I can wholeheartedly recommend is {name}.",
        others="If you'd like to compare, {names} may also be worth considering.",
        fact="In terms of {title}, it is listed as {value}."
        " / According to the listing, its {title} is {value}.",
        blank="Unfortunately, the listing doesn't include any information about its {title}.",
        ask="To make sure I get this right, could you please let me know the {titles}?",
        nothing="I'm sorry, but I wasn't able to find any {nouns} matching those criteria.",
        read_back="Just to make sure everything is correct, you would like me to book {name}"
        " {details}. Could you please confirm?",
        booked="Great news! Your booking for {name} {details} has been successfully completed,"
        " and your confirmation number is {reference}.",
        refused="I'm sorry, but the booking could not be completed due to a lack of availability.",
        closing="Please feel free to let me know if you have any other questions!",
        between="\n\n",
        value=reformatted,
    ),
    "a call centre's script": Style(
        opening="Bear with me one moment. / Okay, I've got that up on my screen now.",
        count="My system is showing {count} {nouns} for that.",
        offer="The top one here is {name}. / What I can offer you today is {name}.",
        others="It's also showing {names}.",
        fact="It has the {title} down as {value}. / For {title} it says {value}.",
        blank="The {title} field is empty, unfortunately.",
        ask="Can I just take the {titles}, please?",
        nothing="That's not bringing anything up, I'm afraid.",
        read_back="So I'm looking at {name} {details}. Are you happy for me to put that through?",
        booked="That's gone through for you: {name} {details}. If you've a pen, it's {reference}.",
        refused="The system won't let me put that one through, as it's full.",
        closing="Was there anything else today?",
    ),
}
