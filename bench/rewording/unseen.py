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
    "a support ticket": Style(
        opening="Hello,\n\nThanks for reaching out. / Hi there,\n\nHere is an update.",
        count="Matching records: {count}",
        offer="Recommended {noun}: {name}",
        others="Alternatives: {names}",
        fact="{Title} - {value} / {Title}: {value}",
        blank="{Title}: N/A",
        ask="Action needed: please provide the {titles}.",
        nothing="Unfortunately our search returned no results.",
        read_back="Pending your confirmation: {name} {details}. Reply YES to finalise.",
        booked="Status: confirmed\nItem: {name} {details}\nBooking ID: {reference}",
        refused="Status: declined. The requested slot is unavailable.",
        closing="Kind regards,\nThe Support Team",
        between="\n",
        value=reformatted,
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
}
