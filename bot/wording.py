"""The words that features and the command line share. Each feature keeps its own beside it."""

from collections import defaultdict
from collections.abc import Sequence

from core.compass import MAX_MAGNITUDE, Score
from core.explaining.explanation import Bias, Device, Explanation, Kind
from core.rewriting.result import Conclusion, Neutralization
from core.scoring.reasons import NEVER_REWRITTEN, Reasons, is_marked_as, reasons_in, worded
from core.scoring.verdict import Verdict
from core.text.cleaning import clean

NAME = "POLQUAD"
ABOUT_HELP = "What this bot does, and its commands"
FOR_MEMBERS = "Everyone"
FOR_MODERATORS = "Moderators"
FOR_ADMINS = "Admins"
IN_MESSAGE_MENU = "In the menu of any message: {labels}"
HELP = (
    "I show moderators contemptuous or dangerous posts, and suggest a calmer wording. "
    "By myself I never delete a post or punish anyone, and I judge messages, never people."
)
HELP_FOOTER = "A political post's heat is how strident it reads, from 0 for neutral."
UNKNOWN_COMMAND = "I do not know that command. These are the ones I have."
UNKNOWN_CONTROL = "This control no longer works."
RATE_LIMITED = "You have reached the limit for that. Try again in {minutes} min."
NO_WORDS = "That text has no words in it."
NO_CHOICE = "Choose one of the options."
COMMUNITY_ONLY = "This works only inside a server or workspace."

# Access
ADMINS_ONLY = "Only an admin can do that."

# Scores and rewrites
POSITION = "Position"
HEAT = "Heat"
BEFORE = "Before"
AFTER = "After"
REWRITE = "Suggested rewrite"
REWRITTEN = "The rewrite is calmer than the original."
NO_REWRITE = {
    Conclusion.ALREADY_NEUTRAL: "This text is already neutral, so it needs no rewrite.",
    Conclusion.NO_IMPROVEMENT: (
        "No attempt both kept the point and lost the contempt, so there is no rewrite."
    ),
    Conclusion.NO_POINT: "Without the insult no point is left to make, so there is no rewrite.",
}
NOT_POLITICAL = "This text does not read as political, so there is no rewrite."
TOO_LONG = "That is too long. I can take up to {limit:,} characters."
OPEN_POST = "Open the post"
REVIEWERS_ONLY = "Only moderators can do that."
NO_CASE = "There is no such case here."

_VERDICTS = {
    (Kind.FACT, Bias.LOW): "Plain fact, low bias",
    (Kind.FACT, Bias.HIGH): "Stated as fact, high bias",
    (Kind.OPINION, Bias.LOW): "Opinion, low bias",
    (Kind.OPINION, Bias.HIGH): "Opinion, high bias",
}
_LOW_BIAS = {
    Kind.FACT: "It reports something in plain words. Whether it is true was not checked.",
    Kind.OPINION: "It gives a view without loaded wording.",
}
_DEVICES = {
    Device.INSULT: "insults",
    Device.LABEL: "uses a loaded label",
    Device.CHARGE: "uses charged words",
    Device.SLANT: "judges where it could describe",
    Device.ALARM: "raises alarm",
    Device.BLAME: "accuses in charged terms",
    Device.MOCKERY: "mocks",
    Device.PRAISE: "praises instead of describing",
    Device.EXAGGERATION: "overstates its case",
    Device.INSINUATION: "implies what it does not show",
    None: "uses hostile words",
}
_MOST_DEVICES, _QUOTES_OF_A_DEVICE, _QUOTE_CHARACTERS = 3, 2, 40
_NO_PHRASE = "Its slant is in the whole, more than in any one word."
PRIVACY = "Privacy"
OPT_IN = "Message me suggestions"
OPT_OUT = "Do not message me"
SEND_SUGGESTION = "Send suggestion"
OPEN_QUEUE = "Open the queue"
CLOSED_FOR_GOOD = "Case {id} is closed: its text has expired or been erased."
ABUSE_GETS_NOTHING = "A post of this kind gets no rewrite and no suggestion."
NO_LONGER_STANDS = "The post in case {id} was dismissed, fixed or deleted, so it needs nothing."
OWN_POST = "Case {id} is about your own post, so another moderator must decide it."
ACTIONS_OFF = "Actions are off here. An admin can turn them on in /polquad settings."
ACTION_NEEDS_CHAT = "This needs the running bot's connection to the chat."
NOT_ON_PLATFORM = "This platform does not let me {power}."
MODERATOR_LACKS = "You cannot {power} there by hand, so I will not do it for you. Nothing changed."
BOT_LACKS = (
    "I am not allowed to {power} there. An admin can give me that permission, and put my role "
    "above the member's. Nothing changed."
)
ACTION_REFUSED = "{reason} Nothing changed."
ACTION_UNCERTAIN = (
    "{reason} I cannot tell whether it was done, and I will not do it twice. Check by hand."
)
ALREADY_ACTED = "A moderator has already {act}, so your click changed nothing."
POSTED_IN = "You posted in "
RULES = "The community's rules"
HELPLINES = "Find a helpline"
CASE = "Case {id}"
UNKNOWN_AUTHOR = "Unknown"
AND_MORE = "and {count} more"


def position(score: Score) -> str:
    if score.political is False:
        return score.label
    x, y = (round(axis, 1) + 0.0 for axis in (score.position.x, score.position.y))
    return f"{score.label} (x {x:+.1f}, y {y:+.1f})"


def magnitude(score: Score) -> str:
    return f"{score.magnitude:.1f}"


def reading(score: Score, *, hide_position: bool = False) -> str:
    if score.political is False:
        return score.label
    if hide_position:
        return f"Magnitude {magnitude(score)}"
    return f"{position(score)}, magnitude {magnitude(score)}"


def heat(score: Score) -> str:
    return magnitude(score) + f" of {score.scale}" * bool(score.scale)


def standing(score: Score, *, hide_position: bool) -> tuple[tuple[str, str], ...]:
    """A card's facts. A post that is not political has neither a side nor heat."""
    if score.political is False:
        return ((POSITION, score.label),)
    return *[(POSITION, position(score))] * (not hide_position), (HEAT, heat(score))


def tags(reasons: Reasons) -> list[str]:
    return list(filter(None, (reason.rule.wording.tag for reason in worded(reasons))))


def plain_reading(score: Score, *, hide_position: bool) -> str:
    """As `reading`, in the words that cards use."""
    if score.political is False:
        return score.label
    return f"{HEAT} {heat(score)}" + ("" if hide_position else f", {position(score)}")


def span_of_time(minutes: int) -> str:
    for size, unit in ((1440, "day"), (60, "hour")):
        if minutes % size == 0:
            return counted(minutes // size, unit)
    return counted(minutes, "minute")


def conclusion(result: Neutralization) -> str:
    if result.verdict is Conclusion.ALREADY_NEUTRAL and result.original.political is False:
        return NOT_POLITICAL
    if is_marked_as(result.original, NEVER_REWRITTEN):
        return reasons_in(result.original, MAX_MAGNITUDE)[0].rule.wording.no_rewrite
    if result.best is None:
        return NO_REWRITE[result.verdict]
    return REWRITTEN


def why_flagged(verdict: Verdict, post: str) -> str:
    """The gravest reason, and the words that it rests on. Empty unless the calculator gave one."""
    why = verdict.reasons[0].rule.wording.why if verdict.reasons else ""
    words = (excerpt(clean(post[start:end]), _QUOTE_CHARACTERS) for start, end in verdict.causes)
    quotes = ", ".join(f'"{each}"' for each in dict.fromkeys(filter(None, words)))
    return why + f" What weighed most: {quotes}." * bool(why and quotes)


def passage(text: str, causes: Sequence[tuple[int, int]], characters: int) -> str:
    """An excerpt that has the first of the causes in it."""
    start, end = causes[0] if causes else (0, 0)
    if end <= characters:
        return excerpt(text, characters)
    opening = text.rfind(" ", 0, max(0, start - characters // 4)) + 1 or start
    return excerpt(f"…{text[opening:]}", characters)


def explanation_verdict(explanation: Explanation) -> str:
    return _VERDICTS[explanation.kind or Kind.OPINION, explanation.bias]


def explanation_reason(explanation: Explanation, post: str) -> str:
    """One sentence. It is about the words, which it quotes, and never about their author."""
    if explanation.bias is Bias.LOW:
        return _LOW_BIAS[explanation.kind or Kind.OPINION]
    if not explanation.phrases:
        return _NO_PHRASE
    quotes: dict[Device | None, dict[str, None]] = defaultdict(dict)
    for phrase in explanation.phrases:
        written = post[phrase.start : phrase.end]
        # Cleaning leaves nothing of an emoji.
        words = excerpt(clean(written) or written, _QUOTE_CHARACTERS)
        quotes[phrase.device][f'"{words}"'] = None
    *others, last = (
        f"{_DEVICES[device]} ({', '.join(list(quotes[device])[:_QUOTES_OF_A_DEVICE])})"
        for device in [each for each in _DEVICES if each in quotes][:_MOST_DEVICES]
    )
    return f"It {', '.join(others)} and {last}." if others else f"It {last}."


def explanation_record(explanation: Explanation, post: str) -> dict[str, object]:
    """The form that JSON output and a member's download share."""
    return {
        "kind": explanation.kind,
        "bias": explanation.bias,
        "phrases": explanation.wordings(post),
        "reason": explanation_reason(explanation, post),
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(usd: float) -> str:
    return "under $0.01" if 0 < usd < 0.01 else f"${usd:,.2f}"


def excerpt(text: str, characters: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= characters else f"{line[: characters - 1].rstrip()}…"
