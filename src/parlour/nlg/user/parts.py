"""A user's acts about one domain, sorted for wording."""

from dataclasses import dataclass, field

from parlour.dialogue.acts import CHOICE, DONT_CARE, ORDERS, Act, Intent

from .slots import SlotWords


@dataclass
class Parts:
    """A domain's acts, by the part of a passage that words them."""

    constraints: list[Act] = field(default_factory=list)
    further: list[Act] = field(default_factory=list)
    """Each a Below or an Above with no value: "anything cheaper?"."""
    details: list[Act] = field(default_factory=list)
    asked: list[SlotWords] = field(default_factory=list)
    others: dict[Intent, Act] = field(default_factory=dict)
    opens: bool = False
    leaves_choice: bool = False

    @classmethod
    def of(cls, acts: list[Act], slots: dict[str, SlotWords]) -> "Parts":
        """Sort a turn's acts."""
        parts = cls()
        for act in acts:
            slot = slots.get(act.slot)
            if slot and act.intent == Intent.REQUEST:
                parts.asked.append(slot)
            elif slot and slot.spec.booking:
                parts.details.append(act)
            elif slot and act.intent in (Intent.BELOW, Intent.ABOVE) and not act.value:
                parts.further.append(act)
            elif slot and (act.value or act.intent in ORDERS):
                parts.constraints.append(act)
            elif slot and act.intent == Intent.CLEAR:
                parts.constraints.append(Act(Intent.INFORM, act.domain, act.slot, DONT_CARE))
            elif act.intent != Intent.INFORM:
                parts.others[act.intent] = act
            elif act.slot == CHOICE:
                parts.leaves_choice = True
            else:
                parts.opens = True
        return parts
