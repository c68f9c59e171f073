"""The actions: every atomic act, then the commonest sets of them."""

from collections.abc import Iterator

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import NEXT_DIALOGUE, TURN, Batch, Stage
from parlour.sim.kernel import acts
from parlour.sim.kernel.layout import SHORTLIST, CompiledWorld
from parlour.sim.users import COOPERATIVE, UserConfig

from .compile import Lists
from .schema import Schema
from .vocabulary import Atom, atom_name, commonest

_NEVER = SHORTLIST + 1  # more matches than are ever counted


def with_actions(
    compiled: CompiledWorld, atoms: list[Atom], composites: list[tuple[int, ...]]
) -> CompiledWorld:
    actions = [(atom,) for atom in range(len(atoms))] + composites
    lists = Lists(compiled.lists)
    starts = np.array([lists.add(action) for action in actions], np.int32)
    containing: list[list[int]] = [[] for _ in atoms]
    for number, action in enumerate(actions):
        for atom in action:
            containing[atom].append(number)
    atom_records, domains = compiled.atoms.copy(), compiled.domains.copy()
    atom_records["containing"] = [lists.add(numbers) for numbers in containing]

    needs = _matches_needed(compiled, atoms)
    by_action = np.stack([needs[..., list(action)].max(-1) for action in actions], -1)
    domains["deepest_tag"] = by_action[:-1, 0].max(-1)
    matches = np.arange(SHORTLIST + 1)[None, :, None, None]
    return compiled._replace(
        domains=domains,
        atoms=atom_records,
        lists=np.array(lists.items, np.int32),
        actions=starts,
        possible=np.ascontiguousarray(matches >= by_action[:, None]),
    )


def _matches_needed(compiled: CompiledWorld, atoms: list[Atom]) -> Array:
    """[domain, is the focus, atom]. The last domain stands for there being no focus yet."""
    needs = np.zeros((len(compiled.domains) + 1, 2, len(atoms)), np.int8)
    for number, atom in enumerate(atoms):
        if atom.domain >= 0:
            needs[atom.domain, :, number] = _rows_read(compiled, atom, number, atom.domain)
        elif atom.domain == acts.BOOKING:
            needs[:, 1, number] = _NEVER
            for domain in np.flatnonzero(compiled.domains["bookable"]).tolist():
                if atom.slot_label == "none" or compiled.atom_slot[number, domain] != acts.NO_SLOT:
                    needs[domain, 1, number] = _rows_read(compiled, atom, number, domain)
    return needs


def _rows_read(compiled: CompiledWorld, atom: Atom, number: int, domain: int) -> int:
    slot = compiled.atom_slot[number, domain]
    if atom.intent in (acts.REQUEST, acts.NO_OFFER, acts.NO_BOOK):
        return 0
    if slot == acts.EVERY or (slot >= 0 and compiled.slots["column"][slot]):
        return atom.tag
    return int(atom.intent in (acts.BOOK, acts.OFFER_BOOKED))


def expert_composites(compiled: CompiledWorld, atoms: list[Atom]) -> list[tuple[int, ...]]:
    """The sets of acts that the rule expert most often wants to say."""
    batch = Batch(with_actions(compiled, atoms, []), count=256)
    batch.seed(0, "train", UserConfig(users=COOPERATIVE, noise=0.05))
    batch.run(NEXT_DIALOGUE | Stage.ADVISE)
    plans = []
    for turn in range(120):
        plan = batch.dialogues.plan
        for planned, size in zip(plan["atom"].tolist(), plan["value"][:, 0].tolist(), strict=True):
            plans.append([atoms[atom].name for atom in planned[1 : 1 + size]])
        batch.choose(batch.io.advice)
        batch.run(TURN | NEXT_DIALOGUE | Stage.AT_ONCE | Stage.ADVISE | Stage.CONFIRM * (turn > 90))
    numbers = {atom.name: number for number, atom in enumerate(atoms)}
    return [tuple(sorted(numbers[name] for name in names)) for names in commonest(plans, numbers)]


def missing_acts(compiled: CompiledWorld, schema: Schema) -> Iterator[str]:
    """The acts without which some goal could not be met."""
    if compiled.atom_of[acts.REQMORE, acts.GENERAL, acts.NO_SLOT] == acts.NOWHERE:
        yield atom_name("general", "reqmore", "none")
    for number, (domain, slots) in enumerate(zip(schema.domains, schema.slots, strict=True)):
        told = domain.requested + [domain.key] * domain.venue
        needed = [(acts.INFORM, "Inform", slots[name]) for name in told]
        needed += [
            (acts.REQUEST, "Request", s) for s in slots.values() if compiled.slots["venue_back"][s]
        ]
        needed += [(acts.BOOK, "Book", acts.REF)] * bool(domain.book)
        for intent, label, slot in needed:
            if compiled.atom_of[intent, number, slot] == acts.NOWHERE:
                yield atom_name(domain.act, label, schema.slot_label(slot))
