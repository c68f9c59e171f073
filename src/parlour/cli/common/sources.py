"""What a served agent is called, and what its store is found by. `serve` and `mcp` must agree."""

from pathlib import Path

from parlour.agent.policies import BUILT_IN
from parlour.tables.sources import is_url, label

from .agents import Setting
from .stores import sqlite_file_in


def name_and_source(given: str, setting: Setting, world_name: str) -> tuple[str, Path | str]:
    """Both come from its table, world or run, if it has one."""
    if is_url(given):
        return world_name, sqlite_file_in(given) or f"{world_name} {label(given)}"
    source = setting.world if given in BUILT_IN else Path(given)
    if not (source and source.exists()):
        return given, given
    return source.resolve().name if source.is_dir() else source.stem, source
