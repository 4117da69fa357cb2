"""A throwaway PostgreSQL server on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest


def programs():
    """The folder of `initdb` and `pg_ctl`: on PATH, or where Debian keeps them. None if there is none."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(path).resolve().parent for path in found if path), None)


class Postgres:
    """Use it with `with`. As root it runs as `nobody`, since PostgreSQL refuses root."""

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="scrape-postgres-"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "--username=scrape", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(check=False)
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "--options", options)

    def stop(self, check=True):
        """Drops every connection, as a crash does."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate", check=check)

    def database(self):
        """The URL of a new, empty database."""
        server, name = f"postgresql://scrape@127.0.0.1:{self.port}", f"test_{secrets.token_hex(6)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments, check=True):
        command = [programs() / program, "--pgdata", self._folder / "data", *arguments]
        done = subprocess.run(command, user=self._user, cwd=self._folder, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")


@pytest.fixture(scope="session")
def postgres():
    """One server for the session. A test that stops it starts it again."""
    if programs() is None:
        reason = "PostgreSQL is not installed (initdb is not on PATH)"
        pytest.fail(reason) if os.environ.get("CI") == "true" else pytest.skip(reason)
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.database()
