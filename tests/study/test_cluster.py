"""A real Ray cluster on loopback: a head that takes no jobs, and a worker that is killed."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from unittest.mock import Mock

import psutil
import pytest

from parlour.runs.folder import Run
from parlour.study import jobs
from parlour.tasks.parse.generated import trees

STUDY = """
seeds = [0]

[[runs]]
name = "Parser"
recipe = "parse"
settings = { data = "{data}/trees", steps = 30, width = 16, validations = 1, threads = 1 }

[[runs]]
name = "Greedy"
agent = "{run:Parser}"
settings = { decoder = "greedy" }
"""


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    for name in ("RAY_USAGE_STATS_ENABLED", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"):
        monkeypatch.setenv(name, "0")  # no reports, and loopback alone
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    monkeypatch.setenv("PARLOUR_CACHE", str(tmp_path / "cache"))
    from ray.cluster_utils import Cluster

    hurried = {"health_check_period_ms": 300, "health_check_failure_threshold": 3}
    hurried |= {"health_check_initial_delay_ms": 0}
    made = Cluster()
    try:
        made.add_node(num_cpus=0, include_dashboard=False, _system_config=hurried)
        yield made
    finally:
        made.shutdown()


def words_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def jobs_under(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [p for p in raylet.children(recursive=True) if "parlour" in words_of(p)]


def test_a_lost_workers_job_is_tried_again_and_gives_the_local_table(
    parlour_, cluster, monkeypatch, tmp_path
):
    (tmp_path / "study.toml").write_text(STUDY)
    (corpus := tmp_path / "data/trees").mkdir(parents=True)
    (corpus / "all.mrg").write_text("\n".join(map(str, trees(200))))
    flags = ["study", tmp_path / "study.toml", "--data", tmp_path / "data", "--out"]
    with monkeypatch.context() as patch:  # the local jobs need no processes of their own
        patch.setattr(jobs, "call", parlour_)
        local = parlour_(*flags, tmp_path / "local")

    doomed = cluster.add_node(num_cpus=1)
    line = [sys.executable, "-m", "parlour", *flags, tmp_path / "far", "--json"]
    with subprocess.Popen([*line, "--ray", cluster.address], stdout=subprocess.PIPE) as study:
        try:
            while not (running := jobs_under(doomed)):
                assert study.poll() is None
                time.sleep(0.2)
            words = running[0].cmdline()
            for process in (
                doomed.all_processes["raylet"][0].process,
                running[0].parent(),
                running[0],
            ):
                process.kill()
            assert not {str(corpus), str(tmp_path / "far/parser/seed-0")} & set(words)
            os.truncate(corpus / "all.mrg", 0)  # only what was sent can be read now
            cluster.add_node(num_cpus=1)
            far = json.loads(study.communicate(timeout=600)[0])
        finally:
            study.kill()

    def timeless(result):
        return [row | {"seconds": None} for row in result["rows"]]

    assert len(far["rows"]) == 2
    assert timeless(far) == timeless(local)
    here, there = (Run(tmp_path / out / "parser/seed-0") for out in ("local", "far"))
    assert (there.config, there.weights.read_bytes()) == (here.config, here.weights.read_bytes())


def test_an_address_with_no_cluster_is_refused(parlour_, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        flags = ["--out", tmp_path / "out", "--ray", "{}:{}".format(*closed.getsockname())]
        assert "no cluster can be joined" in parlour_.refuses(
            "study", tmp_path / "study.toml", *flags
        )


@pytest.mark.parametrize(
    ("device", "gpus", "given"), [("", 0, "cpu"), ("auto", 0, "cpu"), ("cuda", 0.5, "cuda")]
)
def test_only_a_job_that_asked_for_a_gpu_may_take_one(device, gpus, given):
    from parlour.study.cluster import device_on_workers  # Ray reads its settings on import

    assert device_on_workers(device, gpus) == given


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--device", "cuda", "--gpus", 1], "no node of the cluster at auto offers a GPU"),
        (["--device", "cuda"], "with --gpus"),
        (["--device", "cuda:1", "--gpus", 1], "Ray picks each job's GPU"),
    ],
)
def test_gpus_are_checked_on_the_cluster_and_not_here(
    parlour_, monkeypatch, tmp_path, flags, cause
):
    nodes = [
        {"Alive": True, "Resources": {"CPU": 4}},
        {"Alive": False, "Resources": {"CPU": 4, "GPU": 1}},
    ]
    mock = Mock(nodes=lambda: nodes, cluster_resources=lambda: {"CPU": 4})
    monkeypatch.setattr("parlour.study.cluster.ray", mock)
    (tmp_path / "study.toml").write_text(STUDY)
    study = ["study", tmp_path / "study.toml", "--out", tmp_path / "out", "--ray", "auto"]
    assert cause in parlour_.refuses(*study, *flags)
