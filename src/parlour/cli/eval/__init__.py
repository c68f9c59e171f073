"""parlour eval"""

from parlour.recipes import kind_among


def main(arguments: list[str]) -> None:
    """The flags depend on what is scored, so the run is looked for before they are parsed."""
    match kind_among(arguments, "eval").interface:
        case "dialogue" if _has_tools(arguments):
            from .tools import main as score
        case "dialogue":
            from .agent import main as score
        case "sequences":
            from .sequences import main as score
        case "game":
            from .game import main as score
    score(arguments)


def _has_tools(arguments: list[str]) -> bool:
    from parlour.tasks.concierge.tool_agents import is_tool_agent

    flags = ["", *arguments]
    names = (word for flag, word in zip(flags, arguments, strict=False) if flag != "--nlu")
    return "--tools" in arguments or any(map(is_tool_agent, names))
