"""Scores and a sample dialogue as tables for people."""

from dataclasses import asdict
from typing import Any

from parlour.agent.policies import Policy
from parlour.runs.report import Section
from parlour.sim.users import UserConfig
from parlour.world.world import World

from .evaluate import evaluate
from .readable import TranscriptWriter
from .transcripts import Transcript

SAMPLES = 20  # the sample dialogue is the first of these with more than one domain


def summarise(world: World, policy: Policy, scores: dict[str, Any]) -> list[Section]:
    """A policy's scores, and a sample dialogue."""
    return [*score_sections(world, scores), sample_dialogue(world, policy, scores)]


def score_sections(world: World, scores: dict[str, Any]) -> list[Section]:
    """Overall, by domain and, if there were failures, by their reasons."""
    sections = [_overall(world, scores), _by_domain(scores)]
    return [*sections, failure_section(scores["failures"])] if scores["failures"] else sections


def _split(scores: dict[str, Any]) -> Any:
    return scores.get("split", "test")  # a stored result may not say


def interval(bounds: list[float]) -> str:
    return f"{bounds[0]:.4f} to {bounds[1]:.4f}"


def rate_with_interval(scores: dict[str, Any], name: str = "success") -> str:
    return f"{scores[name]:.4f} (95% interval {interval(scores[name + '_ci95'])})"


def failure_section(failures: dict[str, int]) -> Section:
    rows = [(reason, f"{count:,}") for reason, count in failures.items()]
    return Section("Failures", ("reason", "dialogues"), rows)


def _mean(value: float | None) -> str:
    return "none" if value is None else f"{value:.3f}"


def _overall(world: World, scores: dict[str, Any]) -> Section:
    usual = asdict(UserConfig())
    users = [f"{name} {value}" for name, value in scores["users"].items() if value != usual[name]]
    tested = [
        f"{scores['n']:,} simulated {_split(scores)} dialogues",
        f"seed {scores['seed']}",
        *users,
    ]
    inform = [
        f"{key} {_mean(scores[f'inform_{key.lower()}'])}" for key in ("precision", "recall", "F1")
    ]
    rows = [
        ("success", rate_with_interval(scores)),
        ("complete", _mean(scores["complete"])),
        ("inform", ", ".join(inform)),
        ("book rate", _mean(scores["book_rate"])),
        ("a dialogue", "{turns:.2f} turns, {acts:.2f} acts, reward {reward:.2f}".format(**scores)),
        ("scored on", ", ".join([*tested, f"environment version {scores['env_version']}"])),
        ("world", world.spec.about or world.spec.name),
    ]
    return Section("Score by the strict judge", (), rows)


def _by_domain(scores: dict[str, Any]) -> Section:
    rows = [
        (name, f"{part['n']:,}", f"{part['success']:.4f}", interval(part["success_ci95"]))
        for name, part in scores["by_domain"].items()
    ]
    return Section("By domain", ("domain", "dialogues", "success", "95% interval"), rows)


def summarise_classifier(scores: dict[str, Any]) -> list[Section]:
    accuracy = rate_with_interval(scores, "accuracy")
    rows = [(key, f"{scores[key]:.4f}") for key in ("loss", "f1", "precision", "recall")]
    tested = ("scored on", f"{scores['n']:,} decisions from dialogues that it has not seen")
    return [Section("Score", (), [("accuracy", accuracy), *rows, tested])]


def summarise_convlab(scores: dict[str, Any]) -> list[Section]:
    rows = [("success", rate_with_interval(scores))]
    for key in ("complete", "inform_precision", "inform_recall", "inform_f1", "book_rate", "turns"):
        rows.append((key.replace("_", " "), _mean(scores[key])))
    rows.append(("scored on", f"{scores['n']:,} dialogues, seed {scores['seed']}"))
    return [Section("Score by ConvLab-2's own user and evaluator", (), rows), _by_domain(scores)]


def expert_section(expert: dict[str, dict[str, Any]]) -> Section:
    names = {"before": "before RoFL" if "after" in expert else "success", "after": "after RoFL"}
    rows = [(names[when], rate_with_interval(scores)) for when, scores in expert.items()]
    return Section("The expert alone, on the same goals", (), rows)


def sample_dialogue(
    world: World, policy: Policy, scores: dict[str, Any], failed: bool = False
) -> Section:
    """One of the first dialogues behind these scores, played again."""
    played: list[Transcript] = []
    users = UserConfig(**scores["users"])
    count = min(SAMPLES, scores["n"])
    evaluate(world, policy, count, scores["seed"], users, _split(scores), played.append)
    return sample_of(world, played, failed)


def sample_of(world: World, played: list[Transcript], failed: bool = False) -> Section:
    """The first with more than one domain, if there is one; with `failed`, a failure if any."""
    failures = [transcript for transcript in played if not transcript["verdict"]["success"]]
    choices = failures if failed and failures else played
    sample = next((each for each in choices if len(each["goal"]["domains"]) > 1), choices[0])
    return TranscriptWriter(world).section(sample)
