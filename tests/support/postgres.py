"""A real PostgreSQL server in a temporary folder, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

PASSWORD = "server-password"


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or [shutil.which("pg_ctl")]
    assert found[-1], "PostgreSQL's server programs are missing. On Debian: apt install postgresql"
    return Path(found[-1]).parent


class PostgresServer:
    def __enter__(self):
        self._programs = _programs()
        # The server refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="polquad-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        (self._folder / "password").write_text(PASSWORD)
        (self._folder / "password").chmod(0o644)
        self._run(
            *("initdb", "-D", "data", "-U", "polquad", "--pwfile=password", "--auth=password"),
            *("--encoding=UTF8", "--no-locale", "--no-sync"),
        )
        for attempts_left in reversed(range(5)):
            with socket.create_server(("127.0.0.1", 0)) as free:
                self.port = free.getsockname()[1]
            try:
                self.start()
                break
            except subprocess.CalledProcessError:
                # Something else may have taken the port meanwhile.
                if not attempts_left:
                    raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": self._folder,
            "fsync": "off",
            # Neither is what the code needs, so it has to ask for what it does.
            "timezone": "Asia/Kathmandu",
            "default_transaction_isolation": "serializable",
        }
        options = " ".join(f"-c {name}={value}" for name, value in settings.items())
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-t", "120", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "fast", "-t", "120", "stop")

    def url(self, name):
        return f"postgresql://polquad:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def new_database(self, options=""):
        name = f"test_{secrets.token_hex(6)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


def sql(url, statement, *parameters):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("SET default_transaction_isolation = 'read committed'")
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None
