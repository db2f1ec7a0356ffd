"""Everything that set-up, settings, preview, status and the audit log say."""

from core.chat.policy import Sensitivity

ABOUT_SETUP = "Choose the review channel and the watched channels"
ABOUT_SETTINGS = "See the settings; admins can change them"
ABOUT_PREVIEW = "What another threshold or sensitivity would have done"
ABOUT_PREVIEW_ARGUMENT = (
    "A threshold such as 6.5 or strict, or a sensitivity such as attacks digest"
)
ABOUT_STATUS = "Backlog, failures and missing permissions"
ABOUT_AUDIT = "Who decided or changed what"
ABOUT_AUDIT_ARGUMENT = "A case number, to see that case alone"

ABOUT_CONSOLE = "A private link to the review console"
CONSOLE = "The console"
CONSOLE_LINK = "Sign in to the console"
CONSOLE_FOOTER = "It is yours alone, works once, and expires in {minutes} minutes."
CONSOLE_OFF = "The console is off. Whoever runs this bot can set POLQUAD_CONSOLE=true."

# Set-up
SETUP_TITLE = "Set up POLQUAD"
REVIEW_CHANNEL = "Review channel"
REVIEW_CHANNEL_HINT = "A private channel. Everyone in it will see flagged posts."
WATCHED_CHANNELS = "Watched channels"
WATCHED_CHANNELS_HINT = "Their threads are watched too. Leave empty to watch nothing."
TRASH_TALK = "Is trash talk normal here?"
TRASH_TALK_NO = ("No", "An insult to a member gets a card")
TRASH_TALK_YES = ("Yes", "Insults to members go in an hourly digest")
TRASH_TALK_HINT = "Threats, abuse and pile-ons get a card either way."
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
NOTHING_EDITED = "Nothing was changed."
JUST_CHANGED = "Somebody has just changed one of these settings. Look again."
CONFLICT = (
    "Since you opened this page, somebody changed what you edited. {changes} "
    "Your edits are still below: save again to put them in its place."
)
FORM_CONFLICT = (
    "Since you opened this form, somebody changed what you edited. {changes} "
    "Open the form again to put your own in its place."
)
SETUP_CONFLICT = "Since you opened this form, somebody changed the channels. Open it again."
CHANGED_TO = "{label} ({card}) is now: {value}."
NAME_UNKNOWN = (
    'I cannot find "{name}". Choose from the list, or use the picker in /polquad settings.'
)
NAMESAKES = 'More than one is called "{name}". Choose from the list, or give the id.'
SETTINGS_FOOTER = "Only admins can change these. /polquad preview tries out a change."
ALL_SETTINGS = "All settings"
CHANNELS = "Channels"
ONE_CHANNEL = "One channel"

OTHER_THRESHOLD = "Or a threshold of your own"
OTHER_THRESHOLD_HINT = "A number from 0 to 14, which replaces the choice above."
BAD_THRESHOLD = "A threshold is a number from 0 to 14, such as 6.5, or strict, balanced or relaxed."
OUT_OF_REACH = "This calculator never scores above 10, so at {value:g} no heat is flagged."
STRICT = ("Strict", "pointed criticism", "is reckless and badly thought out.")
BALANCED = ("Balanced", "partisan attacks", "is a gang of liars wrecking this country.")
RELAXED = ("Relaxed", "rage only", "is a pack of TRAITORS and I hate them all!")
EXAMPLE = "“The left/right {ending}”"
OWN_NUMBER = "{value:g} (your own)"
OPERATORS_DEFAULT = "The operator's default ({value})"
COMMUNITYS = "As the community ({value})"
INHERITED = "{value} (as the community)"

RANGE_HINT = "From {least} to {most:,}. Empty means {default}."
BAD_NUMBER = "“{label}” should be a whole number from {least} to {most:,}."
BAD_CHOICE = "Choose one of the options under “{label}”."
BAD_PHRASE = "“{phrase}” has no word in it. Links, mentions and emoji are not read."
BAD_ADDRESS = "Give the whole link, such as https://example.org/rules."
ANOTHER_CHANNEL = "another channel"
POLITICS_WELCOME = "Politics is allowed"
NONE = "None"
BAD_TIME_ZONE = "I do not know that time zone. Use a name such as {examples}."
REPORT_AT = "{report_weekday}s at {report_hour}, {time_zone}"

GROUP = {"discord": "role", "slack": "user group", "file": "group"}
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
PREVIEW_OR_A_REASON = "To try a sensitivity, give a reason and a choice, such as attacks digest."
PREVIEW_CHOICES = "Try {choices}."
PREVIEW_REASON_TITLE = "Preview: {label}, {choice}"
PREVIEW_CASES = "{cases} in the last {days} days had this reason."
PREVIEW_WAS_OFF = "Posts are not marked for a reason while it is off, so none of those is counted."
PREVIEW_FATES = {
    Sensitivity.CARD: "would have been due a card",
    Sensitivity.DIGEST: "would have been in a digest only",
    Sensitivity.OFF: "would not have been flagged",
}
PREVIEW_MOVED = (
    "{moved:,} {fate}. Moderators confirmed {confirmed:,} of those and dismissed {dismissed:,}."
)
PREVIEW_KEPT = "The rest have another reason too, which decides."
PREVIEW_OWN_SETTING = "Left out, for having their own setting: {channels}."
PREVIEW_REASON_FOOTER = "Nothing has changed: it is still set to {choice}. See /polquad settings."
PREVIEW_FOOTER = "Nothing has changed: the threshold is still {value:g}. See /polquad settings."

# Status
STATUS_TITLE = "Status"
STATUS_FOOTER = "Model: {model}"
BACKLOG = "Backlog"
# These two are by the field of `Backlog` that they count.
WAITING = {
    "unscored": "Posts waiting for a score",
    "rewrites": "Cases waiting for a rewrite",
    "deferred_rewrites": "Cases that a backlog left to be rewritten on request",
    "requests": "/neutralize requests waiting",
    "cards": "Cards to send or update",
    "open_cases": "Open cases",
}
FAILED = {
    "failed_scores": "Posts that could not be scored",
    "failed_rewrites": "Rewrites that failed",
    "shed": "Posts shed without a score",
    "expired_requests": "/neutralize requests that expired unanswered",
    "refused_cards": "Cards that the review channel refuses",
}
OLDEST = " (the oldest for {age})"
STALLED = "Scoring is behind: the model is slow, unavailable or out of budget."
FAILURES = "Failures in the last {days} days"
NO_FAILURES = "None."
BUDGET = "Used today"
TOKENS_USED = "{used:,} of {cap:,} tokens"
DOLLARS_USED = "{used} of {cap}"
ASSUMED_PRICE = ", counting a model with no known price at ${price} per million tokens"
PERMISSIONS = "Permissions"
PERMISSIONS_FINE = "I can post in the review channel and read {channels}."
UNCHECKED = "The platform did not answer, so they could not be checked. Try again."
NOW_SHARED = " is now shared with another organisation, and is off. /polquad setup can turn it on."
LACKS_POWERS = " does not let me {powers}. An admin can give me those permissions."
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

NOTICE_TITLE = "This channel is watched"
NOTICE_BODY = (
    "POLQUAD reads new posts here. When one seems to attack a member or a group, or is stridently "
    "partisan for any side, the moderators may be shown it. Threats, abuse and other people's "
    "private details go to them too, and are kept even if edited or deleted. If a post suggests "
    "that you may harm yourself, the moderators may be told so that they can reach out. That is "
    "never held against you.\n\n"
    "People make every decision: by itself the bot never deletes or punishes, but a moderator can "
    "act through it, and can see what was confirmed about a member's earlier posts. It rates "
    "posts, never a member's politics."
)
NOTICE_OFFER = "If there is a suggestion for a post of yours, it can send you that privately."
NOTICE_FOOTER = "/polquad privacy says what is kept, and lets you download or erase it."
