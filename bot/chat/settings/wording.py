"""Everything that set-up, settings, preview, status and the audit log say."""

from core.policy import Mode

ABOUT_SETUP = "Choose the review channel and the watched channels"
ABOUT_SETTINGS = "See the settings; admins can change them"
ABOUT_PREVIEW = "What another threshold would have flagged"
ABOUT_PREVIEW_ARGUMENT = "A number such as 6.5, or strict, balanced or relaxed"
ABOUT_STATUS = "Backlog, failures and missing permissions"
ABOUT_AUDIT = "Who decided or changed what"
ABOUT_AUDIT_ARGUMENT = "A case number, to see that case alone"

# Set-up
SETUP_TITLE = "Set up POLQUAD"
REVIEW_CHANNEL = "Review channel"
REVIEW_CHANNEL_HINT = "A private channel. Everyone in it will see flagged posts."
WATCHED_CHANNELS = "Watched channels"
WATCHED_CHANNELS_HINT = "Their threads are watched too. Leave empty to watch nothing."
SETUP_SAVED = "Set-up saved"
SETUP_NOT_SAVED = "Set-up not saved"
SETUP_FOOTER = "The notice tells members that a channel is watched, and lets them opt in."
NOTHING_WATCHED = "None. Nothing will be flagged."
STILL_TO_DO = "Still to do"
REVIEW_UNSET = "None yet. An admin can choose one with /polquad setup."
REVIEW_MISSING = "Choose a review channel, then run /polquad setup again."
REVIEW_UNSEEN = " is out of my sight. Add me to it, then run /polquad setup again."
REVIEW_PUBLIC = " is open to everyone. Flagged posts need a private channel."
REVIEW_EXTERNAL = " is shared with another organisation. Choose a channel of your own."
REVIEW_UNWRITABLE = (
    " does not let me post cards. Add me to it and let me send messages, embed links and read "
    "its history, then run /polquad setup again."
)
WATCHED_UNREADABLE = " is closed to me. I will watch it once you add me or let me view it."
NOT_WATCHED_YET = "Not watched until you confirm"
IS_PRIVATE = " is private. Reviewers will see its flagged posts, even if they are not in it."
IS_SHARED = (
    " is shared with another organisation. Their people's posts will be scored too, and "
    "your reviewers will see the flagged ones."
)
WATCH = "Watch {channel}"
WATCH_NONE = "Leave unwatched"
AND_MORE = "and {count} more"

# The notice
POST_NOTICE = "Post a notice to pin"
NOTICE_FORM = "Post a notice"
NOTICE_SUBMIT = "Post"
NOTICE_CHANNELS = "Post it in"
NOTICE_HINT = "Everyone in these channels will see it. Pin it afterwards."
NOTICE_RESULT = "Notices"
NOTICE_POSTED = " has the notice. Please pin it."
NOTICE_REFUSED = " would not take the notice. Let me send messages and embed links there."
NOTICE_UNWATCHED = " is not watched, so it needs no notice."

# Settings
SETTINGS_TITLE = "Settings"
SAVED = "Settings saved"
NOT_SAVED = "Nothing was saved. {reason}"
SETTINGS_FOOTER = "Only admins can change these. /polquad preview tries out a threshold."
ALL_SETTINGS = "All settings"
FLAGGING = "Flagging"
CHANNELS = "Channels"
ONE_CHANNEL = "One channel"
LIMITS = "Limits and retention"
REPORT_TIME = "Weekly report"
MODERATORS = "Moderators"
EXEMPT = "Exempt"

THRESHOLD = "Threshold"
THRESHOLD_HINT = "A post above it is flagged, whichever side it takes. Abuse always is."
OTHER_THRESHOLD = "Or a threshold of your own"
OTHER_THRESHOLD_HINT = "A number from 0 to 14, which replaces the choice above."
BAD_THRESHOLD = "A threshold is a number from 0 to 14, such as 6.5, or strict, balanced or relaxed."
OUT_OF_REACH = "The embedded model never scores above 10, so only abuse is flagged at {value:g}."
STRICT = ("Strict", "pointed criticism", "is reckless and badly thought out.")
BALANCED = ("Balanced", "partisan attacks", "is a gang of liars wrecking this country.")
RELAXED = ("Relaxed", "rage only", "is a pack of TRAITORS and I hate them all!")
EXAMPLE = "“The left/right {ending}”"
OWN_NUMBER = "{value:g} (your own)"
OPERATORS_DEFAULT = "The operator's default ({value})"
COMMUNITYS = "As the community ({value})"
INHERITED = "{value} (as the community)"

MODE = "Mode"
MODES = {
    Mode.SHADOW: "Record cases, and show nobody a card",
    Mode.REVIEW: "Moderators get a card for each case",
    Mode.NUDGE: "As review, and the author gets the suggestion privately",
}
POSITIONS = "Quadrant and coordinates"
POSITIONS_HINT = "Applies wherever an author can be identified. The magnitude is always shown."
HIDDEN = "Hidden"
SHOWN = "Shown"
CARDS_PER_HOUR = "Cards per channel and hour"
CARDS_PER_HOUR_HINT = "Further cases go into one digest."
LAPSE = "Hours until an undecided case lapses"
COOLDOWN = "Minutes between nudges to one member"
RETENTION = "Days to keep a case's text"
RETENTION_HINT = "Shortening this removes older text for good."
RANGE_HINT = "From {least} to {most:,}. Empty means {default}."
BAD_NUMBER = "“{label}” should be a whole number from {least} to {most:,}."
BAD_CHOICE = "Choose one of the options under “{label}”."
DAY = "Day"
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
HOUR = "Hour"
TIME_ZONE = "Time zone"
TIME_ZONE_HINT = "Such as Europe/Berlin, America/New_York or UTC."
BAD_TIME_ZONE = "I do not know that time zone. Use a name such as {examples}."
REPORT_AT = "{day}s at {hour:02}:00, {zone}"

MEMBERS = "Members"
GROUP = {"discord": "role", "slack": "user group"}
MODERATORS_HINT = "Admins always are. With nobody named, so is everyone in the review channel."
EXEMPT_HINT = "Their posts are never scored or flagged."
DEFAULT_MODERATORS = "Admins, and everyone in the review channel"
NAMED_MODERATORS = "Admins, and {people}"
NOBODY = "Nobody"
ADD = "{label}: add"
REMOVE = "{label}: remove"
LONG_LIST_HINT = "There are {count} now, too many to show here. The rest stay as they are."

CHANNEL = "Channel"
CHANNEL_TITLE = "Channel settings"
CHANNEL_SUBMIT = "Show"
CHANNEL_UNKNOWN = "I cannot see that channel. Add me to it, then try again."
CHANNEL_UNWATCHED = "This channel is not watched. These settings apply once it is."
CHANGE = "Change"
OVERRIDES = "Channels with settings of their own"

# Preview
PREVIEW_TITLE = "Preview: threshold {value:g}"
PREVIEW_EMPTY = "No post has been scored in the last {days} days, so there is nothing to compare."
PREVIEW_POSTS = (
    "Of {scored} scored in the last {days} days, {would:,} would have been flagged, "
    "against {were:,} in fact."
)
CONFIRMED_CASES = "Confirmed cases"
DISMISSED_CASES = "Dismissed cases"
PREVIEW_LOST = "{lost:,} of {total:,} would not have been flagged"
PREVIEW_GAINED = "; {gained:,} that members sent in would have been"
PREVIEW_APART = "Left out, for having their own threshold: {channels}."
PREVIEW_FOOTER = "Nothing has changed: the threshold is still {value:g}. See /polquad settings."

# Status
STATUS_TITLE = "Status"
STATUS_FOOTER = "Model: {model}"
BACKLOG = "Backlog"
UNSCORED = "Posts waiting for a score: {count:,}"
OLDEST = " (the oldest for {age})"
REWRITES_WAITING = "Cases waiting for a rewrite: {count:,}"
REWRITES_DEFERRED = "Cases that a backlog left to be rewritten on request: {count:,}"
REQUESTS_WAITING = "/neutralize requests waiting: {count:,}"
CARDS_WAITING = "Cards to send or update: {count:,}"
OPEN_CASES = "Open cases: {count:,}"
STALLED = "Scoring is behind: the model is slow, unavailable or out of budget."
FAILURES = "Failures in the last {days} days"
FAILED_SCORES = "Posts that could not be scored: {count:,}"
FAILED_REWRITES = "Rewrites that failed: {count:,}"
SHED = "Posts shed without a score: {count:,}"
EXPIRED_REQUESTS = "/neutralize requests that expired unanswered: {count:,}"
REFUSED_CARDS = "Cards that the review channel refuses: {count:,}"
NO_FAILURES = "None."
BUDGET = "Used today"
TOKENS_USED = "{used:,} of {cap:,} tokens"
DOLLARS_USED = "{used} of {cap}"
ASSUMED_PRICE = ", counting a model with no known price at ${price} per million tokens"
PERMISSIONS = "Permissions"
PERMISSIONS_FINE = "I can post in the review channel and read {channels}."
UNCHECKED = "The platform did not answer, so they could not be checked. Try again."
NOW_SHARED = " is now shared with another organisation, and is off. /polquad setup can turn it on."
AWAITS_CONFIRMATION = " is not watched until an admin confirms it in /polquad setup."

# Audit log
AUDIT_TITLE = "Audit log"
AUDIT_CASE_TITLE = "Audit log: case {id}"
AUDIT_EMPTY = "Nothing has been recorded."
AUDIT_FOOTER = "Newest first. Times are in {zone}."
AUDIT_BAD_CASE = "Give a case number, such as /polquad audit 12, or nothing for the whole log."
AUDIT_CASE = "case {id}"
OLDER = "Older"
NEWEST = "Newest"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
