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

from . import staging
from .jobs import work_here
from .plan import Job
from .staging import Bundle, under

with needs_extra("ray"):
    import ray

MAX_RETRIES = 3  # of a job whose worker is lost
PIECE_BYTES = 2**26  # in one of Ray's objects


@dataclass(frozen=True)
class RemoteArchive:
    """Files as a tar archive in Ray's object store."""

    signature: str
    pieces: list[Any]

    def unpack(self, root: Path) -> None:
        """Write the files under a folder of this machine."""
        with tempfile.TemporaryFile() as file:
            for piece in self.pieces:
                file.write(ray.get(piece))
            file.seek(0)
            staging.unpack(file, root)


@dataclass(frozen=True)
class StagedInput:
    """Something that a job reads, on its way to a worker."""

    paths: dict[str, Path]  # on the driver, by the words of the command that name them
    archive: RemoteArchive


@dataclass(frozen=True)
class RemoteResult:
    """A finished run, or else why the job failed."""

    folder: Path = Path()  # on the worker
    archive: bytes = b""
    failure: str = ""


class Cluster:
    """Sends jobs to a connected Ray cluster, and brings their runs back."""

    def __init__(self, gpus: float, device: str) -> None:
        self.cores = max(1, int(ray.cluster_resources().get("CPU", 0)))
        self.device = device
        self.is_open = True
        self._task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=MAX_RETRIES)(_run_on_worker)
        self._uploaded: dict[Bundle, RemoteArchive] = {}
        self._uploading = threading.Lock()

    def work(self, job: Job) -> None:
        """Run a job on a worker, and leave its run in the job's folder here."""
        if job.folder.exists():  # begun on this machine, whose paths its checkpoint knows
            work_here(job)
            return
        corpora = [
            StagedInput({word: Path(word).resolve() for word in words}, self._upload(bundle))
            for words, bundle in staging.corpora_of(job)
        ]
        folders = [
            StagedInput({word: folder}, self._upload((folder,)))
            for word, folder in staging.folders_of(job).items()
        ]
        result = self._wait(
            self._task.remote(job, corpora, folders, version("parlour"), self.device)
        )
        if result.failure:
            raise InputError(result.failure)
        with new_folder(job.folder) as draft:
            arrived = draft / ".arrived"
            staging.unpack(io.BytesIO(result.archive), arrived)
            for part in under(arrived, result.folder).iterdir():
                part.rename(draft / part.name)
            shutil.rmtree(arrived)

    def _wait(self, future: Any) -> RemoteResult:
        try:
            while self.is_open:
                ready, _ = ray.wait([future], timeout=1)
                if ready:
                    return ray.get(future)
        except ray.exceptions.RayError as error:
            raise InputError(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from None
        raise InputError("it was interrupted")

    def _upload(self, bundle: Bundle) -> RemoteArchive:
        with self._uploading:
            if bundle not in self._uploaded:
                with tempfile.TemporaryFile() as file:
                    staging.pack(bundle, file)
                    file.seek(0)
                    pieces = [ray.put(part) for part in iter(partial(file.read, PIECE_BYTES), b"")]
                self._uploaded[bundle] = RemoteArchive(signature("parcel", bundle), pieces)
            return self._uploaded[bundle]


def _run_on_worker(
    job: Job, corpora: list[StagedInput], folders: list[StagedInput], release: str, device: str
) -> RemoteResult:
    if version("parlour") != release:
        return RemoteResult(
            failure=f"a worker has Parlour {version('parlour')}, and this machine {release}"
        )
    os.environ["PARLOUR_DEVICE"] = device
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        # A corpus stays in the worker's cache for its next job.
        roots = [
            cached(corpus.archive.signature, (), corpus.archive.unpack).resolve()
            for corpus in corpora
        ]
        for folder in folders:
            folder.archive.unpack(scratch)
            roots.append(scratch)

        to_worker: dict[str, str] = {}
        to_driver: dict[str, str] = {}
        for staged, root in zip(corpora + folders, roots, strict=True):
            for word, path in staged.paths.items():
                local = str(under(root, path))
                to_worker[word] = local
                to_worker[str(path)] = local
                to_driver[local] = str(path)
        for folder in folders:
            for path in folder.paths.values():
                staging.readdress(under(scratch, path), to_worker)

        command = (*job.head, *(to_worker.get(word, word) for word in job.arguments))
        moved = replace(job, folder=under(scratch, job.folder), command=command)
        try:
            work_here(moved)
        except InputError as error:
            cause = str(error)
            for root in roots:
                cause = cause.replace(str(root), "")
            return RemoteResult(failure=cause)
        staging.readdress(moved.folder, to_driver)
        archive = io.BytesIO()
        staging.pack((moved.folder,), archive)
        return RemoteResult(moved.folder, archive.getvalue())


def device_on_workers(device: str, gpus: float) -> str:
    """Return the --device that jobs get, given their share of a GPU.

    Ray leaves every GPU in view of a job that asked for none, and all such jobs would take GPU 0.
    """
    if device not in ("", "auto", "cpu", "cuda"):
        cause = "Ray picks each job's GPU, so it must be auto, cpu or cuda"
        raise InputError(f"--device {device}: with --ray, {cause}")
    if device == "cuda" and not gpus:
        raise InputError("--device cuda: with --ray, give each job a share of a GPU with --gpus")
    return device if gpus else "cpu"


@contextmanager
def connected(address: str, gpus: float) -> Iterator[Cluster]:
    """Join a Ray cluster for the length of a study. Each job asks for `gpus` of a GPU."""
    device = device_on_workers(os.environ.get("PARLOUR_DEVICE", ""), gpus)
    try:
        if address != "auto":  # Ray itself would try for many minutes
            parts = urlsplit(address if "//" in address else f"//{address}")
            socket.create_connection((parts.hostname, parts.port or 0), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"--ray {address}: no cluster can be joined there: {error}") from None
    cluster = Cluster(gpus, device)
    try:
        if gpus and not any(map(_has_gpu_and_core, ray.nodes())):  # Ray would wait for ever
            raise InputError(f"--gpus {gpus:g}: no node of the cluster at {address} offers a GPU")
        yield cluster
    finally:
        cluster.is_open = False
        ray.shutdown()


def _has_gpu_and_core(node: dict[str, Any]) -> bool:
    return node["Alive"] and all(node["Resources"].get(kind, 0) >= 1 for kind in ("GPU", "CPU"))
