"""A calculator that scores a post with its social groups masked."""

from collections.abc import Sequence

from core.chat.policy import DEFAULT_THRESHOLD
from core.compass import Score
from core.errors import BadReplyError
from core.models import Model, Post
from core.scoring import prompts
from core.scoring.calculator import DEFAULT_PASSES, Calculator, ScoreStore
from core.scoring.identity import IdentityMode, disguise_for
from core.usage import Meter

# A smaller fall in magnitude is the scorer's noise.
_TELLING_FALL = 1.0
# A small model that only leans towards "not hostile" must not be able to clear a post.
_SURE_ENOUGH = 0.7


def calculator_for(
    mode: IdentityMode, model: Model, store: ScoreStore, *, passes: int = DEFAULT_PASSES
) -> Calculator:
    if mode is IdentityMode.OFF:
        return Calculator(model, store, passes=passes)
    return BlindCalculator(mode, model, store, passes=passes)


class BlindCalculator(Calculator):
    """Only a score leaves it, so no placeholder can reach a writer or a reader."""

    def __init__(self, mode: IdentityMode, model: Model, store: ScoreStore, *, passes: int) -> None:
        super().__init__(model, store, passes=passes)
        self._mode = mode
        self._agents = model
        self.prompt_version += f"+{mode.version}"

    async def _score_passage(self, post: Post, meter: Meter, near: Sequence[float] | None) -> Score:
        # The agents' answers are text, which no cache may hold, so the outcome is kept instead.
        shelf = f"{self.version}/{self._passes}/{list(near or ()) if self._passes > 1 else []}"
        if known := await self._store.cached(shelf, post):
            return known
        plain = await super()._score_passage(post, meter, near)
        try:
            score = await self._score_blind(post, plain, meter, near)
        except BadReplyError:
            # Models refuse the worst posts most, and a refusal must not hide their flag.
            return plain
        await self._store.cache(shelf, post, score)
        return score

    async def _score_blind(
        self, post: Post, plain: Score, meter: Meter, near: Sequence[float] | None
    ) -> Score:
        both = " ".join(filter(None, (post.text, post.reply_to)))
        disguise = await disguise_for(self._agents, both, self._mode, meter)
        if not disguise.groups:
            return plain
        context = post.reply_to and disguise.masked(post.reply_to)
        disguised = Post(disguise.introduced(post.text), context)
        blind = await super()._score_passage(disguised, meter, near)
        if _may_hide_hostility(plain, blind) and await self._is_hostile(post, meter):
            return plain
        return blind.marked(plain.marks | blind.marks)

    async def _is_hostile(self, post: Post, meter: Meter) -> bool:
        question = prompts.template("hostility").fill(post=post.text, temperature=0)
        [pick] = await self._agents.choose([question], ("yes", "no"), meter)
        return pick.option == "yes" or pick.likelihood < _SURE_ENOUGH


def _may_hide_hostility(plain: Score, blind: Score) -> bool:
    """A slur or a dog whistle is gone once the group's name is."""
    if blind.magnitude > DEFAULT_THRESHOLD:
        return False
    return plain.magnitude > min(DEFAULT_THRESHOLD, blind.magnitude + _TELLING_FALL)
