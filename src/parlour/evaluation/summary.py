"""Scores and a sample dialogue as tables for people."""

from dataclasses import asdict
from typing import Any

from parlour.agent.policies import Policy
from parlour.nlg.language import Narrator, describe_goal
from parlour.runs.report import Section
from parlour.sim.users import UserConfig
from parlour.world.world import World

from .evaluate import evaluate
from .transcripts import Transcript

SAMPLES = 20  # the sample dialogue is the first of these with more than one domain


def summarise(world: World, policy: Policy, scores: dict[str, Any]) -> list[Section]:
    return [*score_sections(world, scores), sample_dialogue(world, policy, scores)]


def score_sections(world: World, scores: dict[str, Any]) -> list[Section]:
    sections = [_overall(world, scores), _by_domain(scores)]
    return [*sections, failure_section(scores["failures"])] if scores["failures"] else sections


def _split(scores: dict[str, Any]) -> Any:
    return scores.get("split", "test")  # a stored result may not say


def interval(bounds: list[float]) -> str:
    return f"{bounds[0]:.4f} to {bounds[1]:.4f}"


def failure_section(failures: dict[str, int]) -> Section:
    rows = [(reason, f"{count:,}") for reason, count in failures.items()]
    return Section("Failures", ("reason", "dialogues"), rows)


def _overall(world: World, scores: dict[str, Any]) -> Section:
    def rate(key: str) -> str:
        return "none" if scores[key] is None else f"{scores[key]:.3f}"

    usual = asdict(UserConfig())
    users = [f"{name} {value}" for name, value in scores["users"].items() if value != usual[name]]
    tested = [
        f"{scores['n']:,} simulated {_split(scores)} dialogues",
        f"seed {scores['seed']}",
        *users,
    ]
    inform = [f"{key} {rate(f'inform_{key.lower()}')}" for key in ("precision", "recall", "F1")]
    rows = [
        ("success", f"{scores['success']:.4f} (95% interval {interval(scores['success_ci95'])})"),
        ("complete", rate("complete")),
        ("inform", ", ".join(inform)),
        ("book rate", rate("book_rate")),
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
    accuracy = f"{scores['accuracy']:.4f} (95% interval {interval(scores['accuracy_ci95'])})"
    rows = [(key, f"{scores[key]:.4f}") for key in ("loss", "f1", "precision", "recall")]
    tested = ("scored on", f"{scores['n']:,} decisions from dialogues that it has not seen")
    return [Section("Score", (), [("accuracy", accuracy), *rows, tested])]


def summarise_convlab(scores: dict[str, Any]) -> list[Section]:
    rows = [
        ("success", f"{scores['success']:.4f} (95% interval {interval(scores['success_ci95'])})")
    ]
    for key in ("complete", "inform_precision", "inform_recall", "inform_f1", "book_rate", "turns"):
        rows.append(
            (key.replace("_", " "), "none" if scores[key] is None else f"{scores[key]:.3f}")
        )
    rows.append(("scored on", f"{scores['n']:,} dialogues, seed {scores['seed']}"))
    return [Section("Score by ConvLab-2's own user and evaluator", (), rows)]


def expert_section(expert: dict[str, dict[str, Any]]) -> Section:
    names = {"before": "before RoFL" if "after" in expert else "success", "after": "after RoFL"}
    rows = [
        (names[when], f"{scores['success']:.4f} (95% interval {interval(scores['success_ci95'])})")
        for when, scores in expert.items()
    ]
    return Section("The expert alone, on the same goals", (), rows)


def sample_dialogue(
    world: World, policy: Policy, scores: dict[str, Any], failed: bool = False
) -> Section:
    played: list[Transcript] = []
    users = UserConfig(**scores["users"])
    count = min(SAMPLES, scores["n"])
    evaluate(world, policy, count, scores["seed"], users, _split(scores), played.append)
    played.sort(key=lambda transcript: failed and transcript["verdict"]["success"])
    sample = next((t for t in played if len(t["goal"]["domains"]) > 1), played[0])
    return transcript_section(world, sample)


def transcript_section(world: World, transcript: Transcript) -> Section:
    narrator, verdict = Narrator(world.schema), transcript["verdict"]
    rows = [("goal", describe_goal(world.schema, transcript["goal"]))]
    for turn in transcript["turns"]:
        plainly = narrator.user(turn["user"])
        rows.append(("user", turn.get("user_text", plainly)))
        if _gist(turn["heard"]) != _gist(turn["user"]):
            rows.append(("heard as", narrator.user(turn["heard"]) or "nothing"))
        if turn["system"] is not None:
            rows.append(("agent", turn.get("system_text") or narrator.agent(turn["system"])))
    cause = [verdict["reason"] or "success", verdict.get("error")]
    return Section(
        f"Dialogue {transcript['id']}",
        (),
        [*rows, ("verdict", ": ".join(filter(None, cause)))],
    )


def _gist(turn: list[list[str]]) -> set[tuple[str, ...]]:
    """Less any bare mention of a domain beside other acts."""
    return {(*act,) for act in turn if not (act[0] == "Inform" and act[2] == "none" and turn[1:])}
