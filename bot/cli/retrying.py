"""The work behind `polquad retry`."""

from bot.cli.output import complain, one_line, remark, write, write_json
from bot.pipeline.retry import Retried, Retry
from bot.settings import Settings
from bot.wiring import open_toolkit
from core.errors import BudgetError, PolquadError, ProviderError
from core.scanned import FILE_PLATFORM
from storage import communities


async def retry_all(settings: Settings, *, as_json: bool) -> bool:
    """Whether no failure is left."""
    tried = failed = capped = 0
    changes_chat = False
    async with open_toolkit(settings) as toolkit:
        retry = Retry(toolkit)
        for row in await toolkit.database.read(communities.known):
            if row.removed_at:
                continue
            try:
                async for retried in retry.within(row.community):
                    (_write_record if as_json else _write_line)(retried)
                    tried, failed = tried + 1, failed + bool(retried.failure)
                    changes_chat |= bool(retried.case) and row.platform != FILE_PLATFORM
            except BudgetError as error:
                capped += 1
                complain(f"{row.platform}:{row.community_id} was left unfinished. {error}")
            except ProviderError as error:
                raise PolquadError(f"Stopped. {error} Run the same command to resume.") from None
        await toolkit.database.flush_log()
    say = remark if as_json else write
    if tried:
        say(f"Retried {tried:,}: {tried - failed:,} succeeded, {failed:,} failed again.")
    elif not capped:
        say("Nothing has failed.")
    if changes_chat:
        say("The bot brings the cards up to date within a minute, or when it next starts.")
    return not (failed or capped)


def _write_record(retried: Retried) -> None:
    ref, case = retried.ref, retried.case
    write_json(
        {
            "stage": retried.stage,
            "platform": ref.community.platform,
            "community": ref.community.id,
            "channel": ref.channel_id,
            "message": ref.id,
            "case": case.id if case else None,
            "outcome": retried.outcome,
            "rewrite": case.rewrite if case else None,
            "error": retried.failure,
        }
    )


def _write_line(retried: Retried) -> None:
    ref, case = retried.ref, retried.case
    subject = f"case {case.id}" if case else f"message {ref.id}"
    place = f"{ref.community.platform}:{ref.community.id}"
    outcome = retried.outcome.replace("_", " ")
    write(one_line(f"{place}, {subject}, {retried.stage}: {outcome}. {retried.failure or ''}"))
