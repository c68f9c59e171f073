"""Download a public corpus from where its owners keep it."""

from dataclasses import dataclass
from pathlib import Path

from parlour.errors import InputError, needs_extra, unknown
from parlour.files import new_folder

from .reader import Corpus, read_corpus

_GITHUB = "https://github.com"
_TASKMASTER = "https://storage.googleapis.com/dialog-data-corpus/TASKMASTER-1-2019"


@dataclass(frozen=True)
class RemoteFile:
    """One file of a download."""

    name: str
    address: str
    sha256: str | None = None  # where one is published


def _unified(name: str) -> list[RemoteFile]:
    return [
        RemoteFile(
            "data.zip", f"https://huggingface.co/datasets/ConvLab/{name}/resolve/main/data.zip"
        )
    ]


PUBLIC: dict[str, list[RemoteFile]] = {
    "multiwoz": [
        RemoteFile(
            "MultiWOZ_2.1.zip", f"{_GITHUB}/budzianowski/multiwoz/raw/master/data/MultiWOZ_2.1.zip"
        ),
        *(
            RemoteFile(name, f"{_GITHUB}/thu-coai/ConvLab-2/raw/master/data/multiwoz/{name}")
            for name in ("sys_da_voc.txt", "usr_da_voc.txt")
        ),
    ],
    "taskmaster": [
        RemoteFile(
            "self-dialogs.json",
            f"{_TASKMASTER}/self-dialogs.json",
            "1e590ed0ccee279e40c2fb9e083d3b9417477c6bfe35ce5b2277167698dd858d",
        ),
        RemoteFile(
            "woz-dialogs.json",
            f"{_TASKMASTER}/woz-dialogs.json",
            "cd3bc4e968487315d412c044d30af2bf0a4b33c3ef8b74c589f1e1fa832bf72f",
        ),
    ],
    "personachat": [
        RemoteFile(
            "convai2_fix_723.tgz",
            "http://parl.ai/downloads/convai2/convai2_fix_723.tgz",
            "d0ae89defe2fd0b0a4221eaa642a457d7d40cef475f54798119c7f3b8dd9361d",
        )
    ],
    "sgd": [
        RemoteFile(
            "sgd.zip",
            f"{_GITHUB}/google-research-datasets/dstc8-schema-guided-dialogue/archive/master.zip",
        )
    ],
    "scripts": [
        RemoteFile("scriptbase.zip", f"{_GITHUB}/EdinburghNLP/scriptbase/archive/master.zip")
    ],
    **{name: _unified(name) for name in ("camrest", "woz", "kvret")},
}


def download(name: str, folder: Path, mirror: str | None = None) -> Corpus:
    """Download and read a corpus. The folder appears once all has arrived, and is then kept."""
    if name not in PUBLIC:
        raise InputError(unknown("corpus", name, PUBLIC))
    with needs_extra("data"):
        import pooch

    pooch.get_logger().setLevel("WARNING")
    with new_folder(folder) as draft:
        for file in PUBLIC[name]:
            address = f"{mirror.rstrip('/')}/{file.name}" if mirror else file.address
            try:
                pooch.retrieve(address, file.sha256, fname=file.name, path=draft)
            except (OSError, ValueError) as error:
                raise InputError(f"{address}: cannot be downloaded: {error}") from None
    try:
        return read_corpus(folder)
    except InputError as error:
        raise InputError(f"{error}. The download is kept in {folder}") from None
