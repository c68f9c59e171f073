"""What a user's words depend on, beside the acts."""

from dataclasses import dataclass

from parlour.dialogue.acts import Intent

from .wordings import Voice

# The acts that need no domain, and the lists of wordings.txt that say them.
STOCK_SENTENCES = {
    Intent.BYE: "bye",
    Intent.GIVE_UP: "give up",
    Intent.THANK: "thank",
    Intent.GREET: "greet",
    Intent.AFFIRM: "affirm",
    Intent.DENY: "deny",
    Intent.RESTART: "restart",
    Intent.TERMS: "terms",
}


@dataclass(frozen=True)
class UserContext:
    """What the user can take as read."""

    domain: str = ""
    """The domain last spoken of."""
    asked: tuple[str, ...] = ()
    """The slots that the agent has just asked for."""
    has_booking: bool = False
    """In the domain of the turn. Without one, a Cancel only declines to book."""
    gives_up: bool = False
    """A goodbye is then that of someone who did not get what they came for."""

    def stock_sentence(self, intent: Intent, voice: Voice) -> str:
        """Say one of the acts that need no domain."""
        is_parting = self.gives_up and intent == Intent.BYE
        return voice.say("give up" if is_parting else STOCK_SENTENCES[intent])
