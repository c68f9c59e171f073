"""Where worlds come from: the built-in town, and public corpora."""

from pathlib import Path

from parlour.errors import InputError

from ..world.world import SPEC_FILE
from .town import write_town


def write_world(sources: list[Path], folder: Path, paper_state: bool) -> None:
    import tomlkit

    from .multiwoz import import_multiwoz

    if not sources:
        raise InputError("name what to build the world from")
    if sources == [Path("town")] and not sources[0].exists():
        write_town(folder)
    else:
        import_multiwoz(sources, folder)
    if paper_state:
        document = tomlkit.parse((folder / SPEC_FILE).read_text("utf-8"))
        document.setdefault("vocabulary", tomlkit.table())["state"] = "paper"
        (folder / SPEC_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")
