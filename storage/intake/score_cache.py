"""The calculator's memory: calibrations, and scores under keyed hashes."""

from core.clock import now
from core.compass import Position, Score
from core.models import Post
from storage.db.database import Database
from storage.tables import CACHE_LIFETIME, CachedScore, Calibration


class StoredScores:
    """A `core.scoring.calculator.ScoreStore`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def calibration(self, scorer: str) -> Position | None:
        row = await self._database.read(lambda session: session.get(Calibration, scorer))
        return Position(row.x, row.y) if row else None

    async def save_calibration(self, scorer: str, offset: Position) -> None:
        row = Calibration(scorer=scorer, x=offset.x, y=offset.y)
        await self._database.write(lambda session: session.merge(row))

    async def cached(self, scorer: str, post: Post) -> Score | None:
        key = (scorer, self._database.digest(post.text, post.reply_to))
        row = await self._database.read(lambda session: session.get(CachedScore, key))
        if row is None or row.expires_at <= now():
            return None
        return Score(Position(row.x, row.y), political=row.political).marked(row.marks.split())

    async def cache(self, scorer: str, post: Post, score: Score) -> None:
        row = CachedScore(
            scorer=scorer,
            post_hash=self._database.digest(post.text, post.reply_to),
            x=score.position.x,
            y=score.position.y,
            marks=" ".join(sorted(score.marks)),
            political=score.political,
            expires_at=now() + CACHE_LIFETIME,
        )
        await self._database.write(lambda session: session.merge(row))
