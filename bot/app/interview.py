"""`polquad init`: asks its questions, and saves the answers in `.env`."""

import io
import os
import re
import secrets
import sys
from collections.abc import Callable, Mapping
from functools import partial
from getpass import getpass
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from bot.settings import LOCAL_MODEL, variable_name
from bot.settings_loading import ENV_FILE, TOML_FILE, check_setting, opened, read_toml
from core.chat.policy import DEFAULT_THRESHOLD
from core.errors import InputError
from core.files import write_whole

# Raises `InputError` with what is wrong.
Validator = Callable[[str], object]

Variables = Mapping[str, str]

# `docker run --env-file` would take quotes as part of the value.
_NEEDS_NO_QUOTES = re.compile(r"[\w./:@+=,%?&~-]*")


def interview() -> None:
    in_toml = {variable_name(name): str(value) for name, value in read_toml().items()}
    in_file = {name: it for name, it in dotenv_values(stream=opened(ENV_FILE)).items() if it}
    in_environment = {name: value for name, value in os.environ.items() if value}
    present = in_toml | in_file | in_environment
    if not os.access(ENV_FILE.resolve().parent, os.W_OK):
        raise InputError(f"Cannot write to {Path.cwd()}. Run `polquad init` in another folder.")

    changes: dict[str, str] = {}
    additions: dict[str, str] = {}
    try:
        for step in (discord, slack, model, threshold, encryption):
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
        update_env_file(ENV_FILE, variables)
        say(f"Saved {', '.join(variables)} in {ENV_FILE.absolute()}.")
    else:
        say("Nothing was changed.")


def say(line: str = "") -> None:
    print(line, file=sys.stderr, flush=True)


def ask(
    question: str,
    *,
    current: str = "",
    secret: bool = False,
    if_empty: str | None = "skip",
    check: Validator = str,
) -> str:
    """Enter keeps `current`. Without one it gives "", unless `if_empty` is None."""
    if current:
        question += " [Enter to keep the present one]" if secret else f" [{current}]"
    elif if_empty:
        question += f" [Enter to {if_empty}]"
    while True:
        typed = _read(f"{question}: ", secret=secret).strip()
        try:
            if not can_hold(typed):
                raise InputError("That has characters that .env cannot hold.")
            if answer := typed or current:
                check(answer)
            elif if_empty is None:
                raise InputError("This one is needed.")
        except InputError as error:
            say(f"  {error}")
        else:
            return answer


def _yes_or_no(answer: str) -> None:
    if answer.lower() not in ("y", "yes", "n", "no"):
        raise InputError("Answer yes or no.")


def _read(prompt: str, *, secret: bool) -> str:
    if not sys.stdin:
        raise EOFError
    at_terminal = sys.stdin.isatty()
    if secret and at_terminal:
        return getpass(prompt)
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.buffer.readline()):
        raise EOFError
    if not at_terminal:
        say()
    return line.decode("utf-8-sig", errors="surrogateescape")


def discord(present: Variables) -> Variables:
    say("Discord: the token is on your app's Bot page at discord.com/developers/applications.")
    return {"DISCORD_TOKEN": _token("Bot token", present.get("DISCORD_TOKEN", ""))}


def slack(present: Variables) -> Variables:
    say("Slack: the tokens are on your app's pages at api.slack.com/apps.")
    bot = _token("Bot User OAuth Token", present.get("SLACK_BOT_TOKEN", ""), prefix="xoxb-")
    if not bot:
        return {}
    app = _token(
        "App-level token", present.get("SLACK_APP_TOKEN", ""), prefix="xapp-", if_empty=None
    )
    return {"SLACK_BOT_TOKEN": bot, "SLACK_APP_TOKEN": app}


def model(present: Variables) -> Variables:
    say(
        "Model: `local` runs on this machine and needs no key. A hosted one has a litellm name,\n"
        "such as gemini/gemini-3.5-flash-lite, or openai/NAME for a server of your own."
    )
    before = present.get("POLQUAD_MODEL", LOCAL_MODEL)
    name = ask("Model", current=before, check=_key_variables)
    chosen = {"POLQUAD_MODEL": name}
    if name == LOCAL_MODEL:
        return chosen
    chosen["POLQUAD_API_BASE"] = ask(
        "Server URL",
        # Another model's server must not be sent this one's key.
        current=present.get("POLQUAD_API_BASE", "") if name == before else "",
        if_empty="use the provider's own",
        check=partial(check_setting, "api_base"),
    )
    for variable in _key_variables(name):
        is_secret = any(word in variable for word in ("KEY", "TOKEN", "SECRET"))
        chosen[variable] = ask(variable, current=present.get(variable, ""), secret=is_secret)
    return chosen


def threshold(present: Variables) -> Variables:
    say("Threshold: a post further than this from the centre of the compass is flagged.")
    answer = ask(
        "Threshold, from 0 to 14",
        current=present.get("POLQUAD_THRESHOLD", f"{DEFAULT_THRESHOLD:g}"),
        check=partial(check_setting, "threshold"),
    )
    return {"POLQUAD_THRESHOLD": answer}


def encryption(present: Variables) -> Variables:
    if "POLQUAD_ENCRYPTION_KEY" in present:
        # Replacing it would lock the operator out of the database.
        say("Encryption: the present key is kept.")
        return {}
    say("Encryption: Discord's developer terms require it.")
    if ask("Encrypt the stored posts?", current="yes", check=_yes_or_no).lower().startswith("n"):
        return {}
    check = partial(check_setting, "encryption_key")
    key = ask("Key", secret=True, if_empty="have one made", check=check)
    say("Keep a copy of POLQUAD_ENCRYPTION_KEY: the database and its backups need it.")
    return {"POLQUAD_ENCRYPTION_KEY": key or secrets.token_urlsafe(32)}


def _token(question: str, current: str, *, prefix: str = "", if_empty: str | None = "skip") -> str:
    def check(token: str) -> None:
        if not token.isascii() or any(mark in token for mark in " \"'"):
            raise InputError("That is not a token. Paste it alone, without quotes.")
        if not token.startswith(prefix):
            raise InputError(f"This token starts with {prefix}.")

    return ask(f"{question} (hidden)", current=current, secret=True, if_empty=if_empty, check=check)


def _key_variables(name: str) -> list[str]:
    if name == LOCAL_MODEL:
        return []
    from adapters.models.hosted.endpoint import unset_variables

    return unset_variables(name)


def can_hold(value: str) -> bool:
    read_back = dotenv_values(stream=io.StringIO(_line("NAME", value)))
    return value.isprintable() and read_back == {"NAME": value}


def update_env_file(path: Path, values: Mapping[str, str]) -> None:
    """Set these in one rename, so that the file is never half written or open to others."""
    lines, new = [], dict(values)
    for binding in parse_stream(opened(path)):
        text = binding.original.string
        if binding.key and binding.key in values:
            new.pop(binding.key, None)
            blank_lines = text[: len(text) - len(text.lstrip())]
            text = blank_lines + _line(binding.key, values[binding.key])
        lines.append(text)
    if lines and not lines[-1].endswith("\n"):
        lines.append("\n")
    lines += [_line(name, value) for name, value in new.items()]
    try:
        write_whole(path, "".join(lines), private=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. It is unchanged.") from None


def _line(name: str, value: str) -> str:
    return f"{name}={value}\n" if _NEEDS_NO_QUOTES.fullmatch(value) else f"{name}='{value}'\n"
