"""`polquad health`."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException

import typer

from bot.cli import options
from bot.cli.output import write, write_json
from core.errors import InputError, PolquadError

_TIMEOUT_SECONDS = 10
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def health(as_json: options.Json = False) -> None:
    """Ask the running bot how it is. Exits 1 if it needs a restart."""
    from bot.settings import load_settings

    settings = load_settings()
    host, port = settings.monitor_host, settings.monitor_port
    if not port:
        raise InputError("POLQUAD_MONITOR_PORT is 0, which turns the health endpoint off.")
    try:
        connection = HTTPConnection(_LOOPBACK_OF.get(host, host), port, timeout=_TIMEOUT_SECONDS)
        with closing(connection):
            connection.request("GET", "/health")
            response = connection.getresponse()
            answer = json.load(response)
            lines = [answer["status"], *answer["problems"]]
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        raise PolquadError(f"No polquad process answers on {host}, port {port}.") from None
    if as_json:
        write_json(answer)
    else:
        write(*lines)
    if response.status != 200:
        raise typer.Exit(1)
