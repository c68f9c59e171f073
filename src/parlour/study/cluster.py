"""A study's jobs on a Ray cluster. Files go to and fro through Ray, so no disk need be shared."""

import io
import logging
import os
import shutil
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from parlour.corpora.cache import cached, signature
from parlour.errors import InputError, needs_extra
from parlour.files import new_folder

from . import staging as luggage
from .jobs import work_here
from .plan import Job
from .staging import Bundle, under

with needs_extra("ray"):
    import ray

RETRIES = 3  # of a job whose worker is lost
PIECE = 2**26  # bytes in one of Ray's objects


@dataclass(frozen=True)
class Parcel:
    signature: str
    pieces: list[Any]  # of a tar archive, in Ray's object store

    def unpack(self, root: Path) -> None:
        with tempfile.TemporaryFile() as file:
            for piece in self.pieces:
                file.write(ray.get(piece))
            file.seek(0)
            luggage.unpack(file, root)


Carried = list[tuple[dict[str, Path], Parcel]]  # with the words that name its paths


class Cluster:
    def __init__(self, gpus: float) -> None:
        self.cores, self.is_open = max(1, int(ray.cluster_resources().get("CPU", 0))), True
        self._remote = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=RETRIES)(_work_there)
        self._sent, self._packing = dict[Bundle, Parcel](), threading.Lock()

    def work(self, job: Job) -> None:
        if job.folder.exists():  # begun on this machine, whose paths its checkpoint knows
            return work_here(job)
        corpora = [
            ({word: Path(word).resolve() for word in words}, self._parcel(bundle))
            for words, bundle in luggage.corpora_of(job)
        ]
        folders = [({w: f}, self._parcel((f,))) for w, f in luggage.folders_of(job).items()]
        device = os.environ.get("PARLOUR_DEVICE", "")
        outcome = self._remote.remote(job, corpora, folders, version("parlour"), device)
        try:
            while self.is_open and not ray.wait([outcome], timeout=1)[0]:
                pass
            if not self.is_open:
                raise InputError("it was interrupted")
            there, packed = ray.get(outcome)
        except ray.exceptions.RayError as error:
            raise InputError(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from None
        if there is None:
            raise InputError(packed)
        with new_folder(job.folder) as draft:
            luggage.unpack(io.BytesIO(packed), arrived := draft / ".arrived")
            for part in under(arrived, there).iterdir():
                part.rename(draft / part.name)
            shutil.rmtree(arrived)
        return None

    def _parcel(self, bundle: Bundle) -> Parcel:
        with self._packing:
            if bundle not in self._sent:
                with tempfile.TemporaryFile() as file:
                    luggage.pack(bundle, file)
                    file.seek(0)
                    pieces = [*map(ray.put, iter(partial(file.read, PIECE), b""))]
                self._sent[bundle] = Parcel(signature("parcel", bundle), pieces)
            return self._sent[bundle]


def _work_there(
    job: Job, corpora: Carried, folders: Carried, wanted: str, device: str
) -> tuple[Any, Any]:
    """The run's folder on the worker and its archive; or None, and why the job failed."""
    if version("parlour") != wanted:
        return None, f"a worker has Parlour {version('parlour')}, and this machine {wanted}"
    os.environ["PARLOUR_DEVICE"] = device
    with tempfile.TemporaryDirectory() as name:
        scratch, moves, homes = Path(name).resolve(), dict[str, str](), dict[str, str]()
        # A corpus stays in the worker's cache for its next job.
        roots = [cached(parcel.signature, (), parcel.unpack).resolve() for _, parcel in corpora]
        for _, parcel in folders:
            parcel.unpack(scratch)
            roots.append(scratch)
        for (paths, _), root in zip(corpora + folders, roots, strict=True):
            for word, path in paths.items():
                moves[word] = moves[str(path)] = str(under(root, path))
                homes[moves[word]] = str(path)
        for paths, _ in folders:
            luggage.readdress(Path(moves[next(iter(paths))]), moves)
        command = (*job.head, *(moves.get(word, word) for word in job.arguments))
        try:
            work_here(moved := replace(job, folder=under(scratch, job.folder), command=command))
        except InputError as error:
            cause = str(error)
            for root in roots:
                cause = cause.replace(str(root), "")
            return None, cause
        luggage.readdress(moved.folder, homes)
        luggage.pack((moved.folder,), file := io.BytesIO())
        return moved.folder, file.getvalue()


@contextmanager
def connected(address: str, gpus: float) -> Iterator[Cluster]:
    try:
        if address != "auto":  # Ray itself would try for many minutes
            parts = urlsplit(address if "//" in address else f"//{address}")
            socket.create_connection((parts.hostname, parts.port or 0), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"--ray {address}: no cluster can be joined there: {error}") from None
    cluster = Cluster(gpus)
    try:
        yield cluster
    finally:
        cluster.is_open = False
        ray.shutdown()
