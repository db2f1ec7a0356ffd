"""The `polquad` command. A command imports what is slow to load only when it runs."""

import asyncio
import errno
import inspect
import logging
import os
import sys
from collections.abc import Callable, Coroutine, Sequence
from functools import wraps
from typing import Any

import typer

from bot.cli import cases, lens, operating, research, scan, texts, upkeep
from bot.logs import configure_logging
from bot.terminal import ClosedPipeError, complain, use_utf8
from core.errors import InputError, PolquadError

FAILED = 1
BAD_INPUT = 2
# What a shell reports for SIGINT and SIGPIPE.
INTERRUPTED = 130
CLOSED_PIPE = 141


def _blocking(command: Callable[..., Coroutine[Any, Any, None]]) -> Callable[..., None]:
    """typer cannot await a command."""
    return wraps(command)(lambda **arguments: asyncio.run(command(**arguments)))


app = typer.Typer(
    help="Flag stridently partisan posts and suggest neutral rewrites.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    operating.init,
    operating.doctor,
    operating.run,
    operating.console,
    operating.worker,
    operating.health,
    texts.score,
    texts.neutralize,
    texts.explain,
    lens.lens,
    scan.scan,
    cases.cases,
    cases.report,
    upkeep.retry,
    upkeep.backup,
    upkeep.migrate_to,
    upkeep.erase,
    research.audit,
):
    app.command()(_blocking(command) if inspect.iscoroutinefunction(command) else command)
app.command("eval")(research.evaluate)


def main(arguments: Sequence[str] | None = None) -> int:
    use_utf8()
    configure_logging(logging.WARNING)
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        status = app(list(arguments) or ["--help"], prog_name="polquad", standalone_mode=False)
    except typer.TyperException as error:
        complain(error.format_message())
        return BAD_INPUT
    except PolquadError as error:
        complain(str(error))
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        status = INTERRUPTED
    except ClosedPipeError:
        # Otherwise Python fails again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except Exception as error:
        if isinstance(error, OSError) and _is_out_of_room(error):
            complain(f"{error.strerror}. Make room on the disk, or set TMPDIR to another folder.")
        else:
            logging.getLogger(__name__).exception("This is a bug in polquad. Please report it.")
        return FAILED
    if status == INTERRUPTED:
        complain("Interrupted.")
    return status if isinstance(status, int) else 0


def _is_out_of_room(error: OSError) -> bool:
    # Python takes a temporary folder that is quite full for one that is not there.
    return error.errno in (errno.ENOSPC, errno.EDQUOT) or "usable temporary" in str(error)
