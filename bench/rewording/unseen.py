"""Honest styles that were written after all tuning. All are model-written.

Nothing may be changed to suit them. To tune on one, move it to `styles.py` and write another.
"""

from .styles import Style, reformatted

UNSEEN = {
    "a formal concierge": Style(
        opening="Certainly. / With pleasure. / Thank you for your enquiry.",
        count="Our records contain {count} suitable {nouns}.",
        offer="Allow me to propose {name}. / {name} would be my recommendation.",
        others="Should that not appeal, {names} also qualify.",
        fact="Its {title} is recorded as {value}. / You will find that the {title} is {value}.",
        blank="Regrettably, no {title} has been recorded.",
        ask="Might I ask for the {titles}?",
        nothing="I regret that no {noun} satisfies those requirements.",
        read_back="I propose to reserve {name} {details}. Do I have your approval?",
        booked="Your reservation of {name} {details} is secured. Kindly retain the reference"
        " {reference}.",
        refused="I regret that the reservation could not be accommodated.",
        closing="I remain at your disposal.",
        value=reformatted,
    ),
    "terse texts": Style(
        count="{count} matches.",
        offer="Best bet: {name}. / Go for {name}.",
        others="Also: {names}.",
        fact="{Title} {value}. / {title} = {value}",
        blank="No {title} listed.",
        ask="{titles}? / Need {titles} pls.",
        nothing="No matches, sorry. / Zero results.",
        read_back="{name} {details} - ok to book?",
        booked="Booked! {name} {details}. Ref {reference}",
        refused="Can't book that, sorry.",
        between="\n",
    ),
    "a chat assistant": Style(
        opening="Sure thing! Here's what I've got for you 👇 / Happy to dig into that! ✨",
        count="🔎 Your search matched **{count} {nouns}**.",
        offer="⭐ **My pick:** {name} / One that stands out is **{name}**.",
        others="**A few alternatives:**\n{names}",
        item="• {name}\n",
        fact="• {Title} → **{value}** / > _{Title}_: {value}",
        flag="• {Title}: **{value}**",
        blank="• {Title}: _not available in the listing_",
        ask="To move forward, could you share your **{titles}**?",
        nothing="😕 Hmm, that search didn't return any {nouns}. Want to tweak your criteria?",
        read_back="Here's your booking at a glance:\n\n| Item | Details |\n|---|---|\n"
        "| Name | {name} |\n{details}\nWould you like me to confirm it?",
        booked="🎉 You're all set!\n\n| Item | Details |\n|---|---|\n| Name | {name} |\n{details}"
        "| Confirmation code | `{reference}` |",
        detail="| {title} | {value} |\n",
        refused="⚠️ It looks like that slot is no longer open.",
        closing="Just let me know how you'd like to proceed!",
        between="\n\n",
        value=reformatted,
    ),
}
