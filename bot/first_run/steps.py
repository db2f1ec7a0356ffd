"""The questions. A step is given the present variables, and returns those that it asked about."""

import secrets
from collections.abc import Callable, Mapping
from functools import partial

from bot.first_run.asking import ask, confirm, say
from bot.settings import LOCAL_MODEL, check_setting
from core.errors import InputError
from core.policy import DEFAULT_THRESHOLD

Variables = Mapping[str, str]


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
    if not confirm("Encrypt the stored posts?"):
        return {}
    check = partial(check_setting, "encryption_key")
    key = ask("Key", secret=True, if_empty="have one made", check=check)
    say("Keep a copy of POLQUAD_ENCRYPTION_KEY: the database and its backups need it.")
    return {"POLQUAD_ENCRYPTION_KEY": key or secrets.token_urlsafe(32)}


STEPS: tuple[Callable[[Variables], Variables], ...] = (discord, slack, model, threshold, encryption)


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
    from adapters.models.hosted.keys import unset_variables

    return unset_variables(name)
