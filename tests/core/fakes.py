from core.compass import Position, Score
from core.models import Pick
from core.scoring.calculator import ANCHOR

FAITHFUL = Pick("faithful")


class ScriptedModel:
    """Scores a text by the first marker in it, and writes queued rewrites."""

    name = "scripted"

    def __init__(self, scores, rewrites=(), *, anchor=(0, 0), deterministic=True, choice=FAITHFUL):
        self.scores = {ANCHOR: anchor, **scores}
        self.rewrites = list(rewrites)
        self.deterministic = deterministic
        self.choice = choice
        self.prompt_version = "1"
        self.scored = []
        self.batches = []

    async def score(self, posts, meter):
        self.scored += posts
        return [self._score(post.text) for post in posts]

    def _score(self, text):
        found = next((value for marker, value in self.scores.items() if marker in text), (0, 0))
        x, y, *abusive = found.pop(0) if isinstance(found, list) else found
        return Score(Position(x, y), bool(abusive))

    async def write(self, prompts, meter):
        self.batches.append(prompts)
        if prompts[0].request.rpartition("\n")[2].startswith("Your outlook"):
            return [f"Opinion {number}" for number in range(len(prompts))]
        rewrite = self.rewrites.pop(0)
        if isinstance(rewrite, Exception):
            raise rewrite
        return [rewrite]

    async def choose(self, prompts, options, meter):
        return [self.choice for _ in prompts]


class MemoryStore:
    def __init__(self):
        self.kept = {}

    async def calibration(self, scorer):
        return self.kept.get(scorer)

    async def save_calibration(self, scorer, offset):
        self.kept[scorer] = offset

    async def cached(self, scorer, post):
        return self.kept.get((scorer, post))

    async def cache(self, scorer, post, score):
        self.kept[scorer, post] = score
