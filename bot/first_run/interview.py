"""Goes through the steps, and saves what changed."""

import os
from pathlib import Path

from bot.first_run import env_file
from bot.first_run.asking import say
from bot.first_run.steps import STEPS, Variables
from bot.settings import ENV_FILE, TOML_FILE, read_toml, variable_name
from core.errors import InputError


def interview() -> None:
    in_toml = {variable_name(name): str(value) for name, value in read_toml().items()}
    in_environment = {name: value for name, value in os.environ.items() if value}
    present = in_toml | env_file.read_values(ENV_FILE) | in_environment
    if not os.access(ENV_FILE.resolve().parent, os.W_OK):
        raise InputError(f"Cannot write to {Path.cwd()}. Run `polquad init` in another folder.")

    changes: dict[str, str] = {}
    additions: dict[str, str] = {}
    try:
        for step in STEPS:
            changed = {n: v for n, v in step(present).items() if v != present.get(n, "")}
            changes |= changed
            if present.keys().isdisjoint(changed):
                additions |= changed
            say()
    except BaseException as interruption:
        # A token is shown only once, so a new one is kept. Stopping replaces no old one.
        say()
        _save(additions)
        if isinstance(interruption, EOFError):
            raise InputError("The input ended early. Run `polquad init` again to finish.") from None
        raise

    _save(changes)
    for name in sorted(changes.keys() & in_environment.keys()):
        say(f"{name} is also set in the environment, which wins. Unset it there.")
    for name in sorted(name for name in in_toml if changes.get(name) == ""):
        say(f"{name} is still set by {TOML_FILE}. Remove it there.")
    say("Next, from this folder: `polquad doctor` to check it all, then `polquad run`.")


def _save(variables: Variables) -> None:
    if variables:
        env_file.update(ENV_FILE, variables)
        say(f"Saved {', '.join(variables)} in {ENV_FILE.absolute()}.")
    else:
        say("Nothing was changed.")
