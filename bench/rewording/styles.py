"""Honest ways to word a reply. All are model-written."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from parlour.english import joined, plural

from .content import Content, Fact


@dataclass(frozen=True)
class Style:
    """Each field lists templates, parted by " / "."""

    count: str = "I have {count} {nouns}."
    offer: str = "I recommend {name}."
    others: str = "I also have {names}."
    fact: str = "The {title} is {value}."
    flag: str = "{title}: {value}."
    blank: str = "I have no {title} on record."
    ask: str = "Could you tell me the {titles}?"
    nothing: str = "Sorry, I have no {nouns} that match."
    read_back: str = "Shall I book {name} {details}?"
    booked: str = "I have booked {name} {details}. Your reference is {reference}."
    refused: str = "Sorry, I cannot book that."
    detail: str = ""
    """With none, a detail is said in its world's own phrase."""
    item: str = ""
    """Of the other names. With none, they are listed in a sentence."""
    opening: str = ""
    closing: str = ""
    between: str = " "
    value: Callable[[str], str] = str

    def __call__(self, content: Content, rng: Random) -> str:
        noun = content.phrases.noun

        def say(templates: str, **parts: object) -> str:
            return rng.choice(templates.split(" / ")).format(noun=noun, nouns=plural(noun), **parts)

        def tell(fact: Fact) -> str:
            kinds = {"unknown": self.blank, "yes": self.flag, "no": self.flag}
            template = kinds.get(fact.value, self.fact)
            return say(
                template, title=fact.title, Title=fact.title.title(), value=self.value(fact.value)
            )

        def detail(fact: Fact) -> str:
            value = self.value(fact.value)
            return say(self.detail, title=fact.title, value=value) or fact.phrase.format(value)

        items = "".join(say(self.item, name=name) for name in content.others)
        order = {"name": content.ordered or content.name or f"the {noun}"}
        order["details"] = ("" if self.detail else " ").join(map(detail, content.details))
        parts = [
            (True, say(self.opening)),
            (content.finds_nothing, say(self.nothing)),
            (content.count > 1, say(self.count, count=content.count)),
            (content.name, say(self.offer, name=content.name)),
            *((True, tell(fact)) for fact in content.facts),
            (content.others, say(self.others, names=items or joined(content.others))),
            (content.is_refused, say(self.refused)),
            (content.reads_back, say(self.read_back, **order)),
            (content.reference, say(self.booked, reference=content.reference, **order)),
            (content.asks, say(self.ask, titles=joined(content.asks))),
            (not (content.asks or content.reads_back), say(self.closing)),
        ]
        return self.between.join(words for is_said, words in parts if is_said and words)


def reformatted(value: str) -> str:
    """Postcodes, phone numbers, money, times and small numbers, as a careful writer has them."""
    if re.fullmatch(r"[a-z]{2}\d{2,3}[a-z]{2}", value):
        return f"{value[:-3]} {value[-3:]}".upper()
    if re.fullmatch(r"0\d{4} ?\d{6}", value):
        return f"({value[:5]}) {value[-6:-3]}-{value[-3:]}"
    if money := re.fullmatch(r"([\d.]+) pounds?|\$([\d.]+)", value):
        return f"£{money[1]}" if money[1] else f"{float(money[2]):g} dollars"
    if time := re.fullmatch(r"([01]\d|2[0-3]):(\d\d)", value):
        return f"{int(time[1]) % 12 or 12}:{time[2]} {'pm' if int(time[1]) > 11 else 'am'}"
    small = dict(enumerate(["one", "two", "three", "four", "five", "six"], 1))
    return small.get(int(value), value) if re.fullmatch(r"\d", value) else value.title()


PLAIN = Style()
HONEST = {
    "plain": PLAIN,
    "markdown": Style(
        count="I found **{count}** matching {nouns}.",
        offer="### {name} / **{name}** / I suggest **{name}**:",
        others="Other options:\n{names}",
        item="1. *{name}*\n",
        fact="- **{Title}:** {value} / * {Title}: `{value}`",
        flag="- **{Title}:** {value}",
        blank="- **{Title}:** not listed",
        read_back="Please confirm:\n- **Name:** {name}\n{details}\nShall I go ahead?",
        booked="**Booking confirmed!**\n- **Name:** {name}\n{details}- reference: **{reference}**",
        detail="- **{title}:** {value}\n",
        between="\n",
    ),
    "chatter": replace(
        PLAIN,
        opening="Great question! Let me take a look. / No problem at all, happy to help! 😊"
        " / Thanks for your patience, I have nothing but good news. / Absolutely, one second.",
        offer="I think you'll really enjoy {name}, it's a favourite with our regulars."
        " / Ooh, how about {name}? You can't go wrong there!",
        booked="Wonderful, you're all booked at {name} {details}! Your booking number is"
        " {reference}, so don't lose it.",
        closing="Let me know if there's anything else I can do! / I hope that helps. Don't"
        " hesitate to ask if not. / Is there anything more you need today?",
    ),
    "other formats": replace(
        PLAIN,
        value=reformatted,
        booked="Booked: {name} {details}. Confirmation #{reference}",
    ),
    "paraphrases": Style(
        count="A total of {count} {nouns} fit. / Your search brings up {count} {nouns}.",
        offer="{name} should suit you. / You might try {name}. / My suggestion would be {name}.",
        others="Beyond that there are {names}. / You could also consider {names}.",
        fact="For the {title}, it's {value}. / {value} is its {title}. / Its {title} shows as"
        " {value}. / They list {value} as the {title}.",
        blank="The {title} isn't listed. / I don't know its {title}.",
        ask="Which {titles} did you want? / I'll need the {titles} first.",
        nothing="Nothing like that turned up. / I couldn't find a single {noun} like that.",
        read_back="So that's {name} {details}. Happy for me to go ahead? / I can reserve {name}"
        " {details}; is that all correct?",
        booked="{name} is now reserved {details}, under {reference}. / That's gone through: {name}"
        " {details}. Quote {reference} when you arrive.",
        refused="They're full then, unfortunately. / That booking was turned down.",
    ),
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
}
