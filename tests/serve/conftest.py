import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import httpx
import pytest


@contextmanager
def _serving(*words):
    """A real server on a free port of loopback. The client has its `process`."""
    command = [sys.executable, "-m", "parlour", "serve", *map(str, words), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (address := re.search(r"http://\S+", said)):
                said += (line := process.stderr.readline())
                assert line, said
            with httpx.Client(base_url=address[0], timeout=60, trust_env=False) as client:
                client.process = process
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def serve():
    with ExitStack() as servers:
        yield lambda *words: servers.enter_context(_serving(*words))
