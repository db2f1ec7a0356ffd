"""The models that the settings name, before any gate or database."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.settings import LOCAL_MODEL, Settings
from core.errors import InputError
from core.models import Editor, Model, Post
from core.scoring.calculator import ANCHOR
from core.scoring.trained_calculator import CalculatorMode
from core.usage import Meter
from storage.communities.spending import ASSUMED_DOLLARS_PER_MILLION_TOKENS


@dataclass(frozen=True)
class ModelChoice:
    name: str
    api_base: str | None
    is_fallback: bool = False

    @property
    def is_local(self) -> bool:
        return self.name == LOCAL_MODEL


@dataclass(frozen=True)
class BuiltModel:
    model: Model
    # How many calls it takes at once.
    width: int
    # Downloads and loads the embedded model.
    prepare: Callable[[], Awaitable[None]]
    # Writes the rewrites of English posts.
    editor: Editor | None = None


def configured_models(settings: Settings) -> list[ModelChoice]:
    """The main model, and then the fallback if there is one."""
    main = ModelChoice(settings.model, settings.api_base)
    if settings.fallback_model is None:
        if settings.fallback_api_base:
            raise InputError("POLQUAD_FALLBACK_API_BASE needs POLQUAD_FALLBACK_MODEL.")
        return [main]
    fallback = ModelChoice(settings.fallback_model, settings.fallback_api_base, is_fallback=True)
    if fallback.name == main.name and (main.is_local or fallback.api_base == main.api_base):
        raise InputError(
            "POLQUAD_FALLBACK_MODEL is the main model. Name another, or another server in "
            "POLQUAD_FALLBACK_API_BASE."
        )
    return [main, fallback]


def build(choice: ModelChoice, settings: Settings, *, retry_timeouts: bool = True) -> BuiltModel:
    if choice.is_local:
        from adapters.models.editor.model import EmbeddedEditor
        from adapters.models.local.catalogue import has_editor
        from adapters.models.local.model import LocalModel, default_threads

        threads = settings.threads or default_threads()
        editor = EmbeddedEditor(threads) if has_editor(settings.model_file) else None
        is_optional = bool(editor) and settings.calculator is not CalculatorMode.MODEL
        local = LocalModel(settings.model_file, threads, is_optional=is_optional)
        return BuiltModel(local, 1, local.prepare, editor)

    from adapters.models.hosted import HostedModel

    hosted = HostedModel(
        choice.name,
        api_base=choice.api_base,
        timeout_seconds=settings.timeout_seconds,
        concurrency=settings.concurrency,
        retry_timeouts=retry_timeouts,
        reasoning=settings.reasoning,
        variables="POLQUAD_FALLBACK" if choice.is_fallback else "POLQUAD",
    )
    return BuiltModel(hosted, settings.concurrency, _already_prepared)


async def try_model(choice: ModelChoice, settings: Settings) -> None:
    """Make one scoring call. The embedded model is checked without being loaded."""
    if choice.is_local:
        from adapters.models.local.model import LocalModel

        await LocalModel(settings.model_file).check()
        return
    model = build(choice, settings, retry_timeouts=False).model
    try:
        await model.score([Post(ANCHOR)], Meter())
    finally:
        await model.close()


def price_remark(choice: ModelChoice, settings: Settings) -> str | None:
    if settings.daily_dollars is None and settings.community_daily_dollars is None:
        return None
    if choice.is_local:
        return (
            "The embedded model costs no money, so a budget in dollars never stops it. "
            "POLQUAD_DAILY_TOKENS and POLQUAD_COMMUNITY_DAILY_TOKENS do."
        )

    from adapters.models.hosted.listing import input_price

    if input_price(choice.name) is not None:
        return None
    return (
        f"{choice.name} has no known price, so the budgets in dollars count it at "
        f"${ASSUMED_DOLLARS_PER_MILLION_TOKENS} per million tokens. "
        "For an exact limit, set a budget in tokens instead."
    )


async def _already_prepared() -> None:
    return None
