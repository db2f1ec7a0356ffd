"""The language models and the first screen."""

import asyncio
from collections.abc import AsyncIterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from adapters.models import encoder
from adapters.models.calculator.reader import EncoderReader
from adapters.models.local.catalogue import DEFAULT, cache_folder
from adapters.models.screen import EncoderScreen
from bot.checkup.check import Check, split_advice
from bot.checkup.machine import free_gb
from bot.model_choice import ModelChoice, price_remark, try_model
from bot.settings import Settings
from core.models import Post

SCREEN_FIX = "Check POLQUAD_SCREEN_FILE, or delete the encoder from the Hugging Face cache."
_NOTICE = timedelta(days=90)
_FETCH_NOW = "`polquad run` fetches it from huggingface.co."


def subject_of(choice: ModelChoice) -> str:
    return "Fallback model" if choice.is_fallback else "Model"


async def check_model(choice: ModelChoice, settings: Settings) -> AsyncIterator[Check]:
    # First, since it explains why an ended model does not answer.
    if not choice.is_local and (ending := _check_ending(choice)):
        yield ending
    await try_model(choice, settings)
    if choice.is_local:
        yield _check_weights(subject_of(choice), settings.model_file or DEFAULT.file)
    else:
        yield Check.passed(subject_of(choice), f"{choice.name} scored a test sentence.")
    if remark := price_remark(choice, settings):
        yield Check.warning("Budget", *split_advice(remark, "Set a budget in tokens."))


async def check_screen(settings: Settings) -> AsyncIterator[Check]:
    await asyncio.to_thread(EncoderReader().read, Post("Hello"))
    own = settings.screen_file and EncoderScreen(encoder.SentenceEncoder(), settings.screen_file)
    if encoder.MINILM.is_cached:
        if own:
            await asyncio.to_thread(own.passes, ["Hello"])
        yield Check.passed("Screen", "It read a test sentence.")
    else:
        detail = "It read a test sentence. The encoder for rewrites (23 MB) is not downloaded yet."
        yield Check.warning("Screen", detail, _FETCH_NOW)


def _check_ending(choice: ModelChoice) -> Check | None:
    from adapters.models.hosted.listing import last_day

    today, day = datetime.now(UTC).date(), last_day(choice.name)
    if day is None or day > today + _NOTICE:
        return None
    detail = f"{choice.name} {'ended' if day < today else 'ends'} on {day}, by litellm's table."
    return Check.warning(subject_of(choice), detail, "Choose a newer model: see docs/models.md.")


def _check_weights(subject: str, file: Path) -> Check:
    if file.is_file():
        with file.open("rb") as weights:
            if weights.read(4) == b"GGUF":
                return Check.passed(subject, f"The embedded model is at {file}. It was not run.")
        fix = "Point POLQUAD_MODEL_FILE at one, or delete this one to have it fetched again."
        return Check.failed(subject, f"{file} is not a GGUF file.", fix)
    detail = f"The embedded model ({DEFAULT.checkpoint_gb:g} GB) is not downloaded yet"
    if (free := free_gb(cache_folder())) < DEFAULT.needed_gb:
        detail += (
            f". It needs {DEFAULT.needed_gb:.1f} GB, and {cache_folder()} has {free:.2f} GB free."
        )
        return Check.failed(subject, detail, "Make room, or choose a hosted model.")
    return Check.warning(subject, f"{detail}.", _FETCH_NOW)
