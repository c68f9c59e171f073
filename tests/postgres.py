"""A real PostgreSQL server, which the tests start on a free port of loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


def programs_folder():
    """Debian keeps the server's programs off the path."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    found = shutil.which("initdb", path=os.pathsep.join([*debian, os.environ["PATH"]]))
    return Path(found).parent if found else None


class Postgres:
    """A cluster of its own, whose one user must give a password."""

    def __init__(self, folder):
        self.password = secrets.token_hex(12)
        self._folder = folder
        self._user = "postgres" if os.geteuid() == 0 else None  # it will not run as root
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://shop:{self.password}@127.0.0.1:{self.port}/postgres"
        (folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(folder, self._user)
        access = ["--username=shop", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", *access, "--encoding=UTF8", "--no-locale", "--no-sync")

    def new_store(self):
        """The URL of an empty store."""
        return f"{self.url}?schema=store_{secrets.token_hex(4)}"

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--log=log", f"--options={options}", "--timeout=120")

    def crash(self):
        """Stop with no checkpoint, so that the next start must recover."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *words):
        command = [programs_folder() / program, "--pgdata=data", *words]
        done = subprocess.run(
            command, cwd=self._folder, user=self._user, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users
        server = Postgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="session")
def postgres():
    if not programs_folder():
        refuse = pytest.fail if os.environ.get("PARLOUR_NO_SKIPS") else pytest.skip
        refuse("install PostgreSQL's server")
    with running_postgres() as server:
        yield server
