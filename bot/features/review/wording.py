"""What the bot says to moderators about cases, decisions, the queue and actions."""

from core.scoring.reasons import Wording
from storage.tables import AppealState, Case, ReviewStatus

# Cases
POST = "Post"
AUTHOR = "Author"
CHANNEL = "Channel"
REWRITE_WAITING = "A rewrite is on its way."
REWRITE_FAILED = "The rewrite failed: the model gave no usable answer. The flag stands."
POST_EDITED = "The post was edited. This is its latest text."
POST_CLEARED = "The post was edited, and is no longer over the threshold."
POST_DELETED = "The post was deleted."
CASE_FOOTER = "Scored by {model}."
PERSPECTIVES = "Perspectives"
PERSPECTIVES_TITLE = "Case {id}: perspectives"
PERSPECTIVES_FOOTER = "What each side would object to. A model wrote these, to inform the rewrite."
NO_PERSPECTIVES = "This case has no perspectives."

# A case's card
STATES = {
    ReviewStatus.CONFIRMED: "confirmed",
    ReviewStatus.DISMISSED: "dismissed",
    ReviewStatus.LAPSED: "lapsed",
}
APPEALED = "appealed"
CLEARED = "no longer flagged"
ALARM_TITLE = "Case {id} has changed: {title}"
ALARM = "You were shown this post earlier. {why}"
AS_FLAGGED = "Post, as it was flagged"
AS_EDITED = "As it now reads"
BEFORE_AN_EDIT = "Before an edit"
EMPTIED = "(no text)"
WATCHED = "It has the watched phrase “{phrase}”."
REPORT_NOTE = "A member who sent it in says"
APPEAL_TEXT = "The author says"
POST_RESCORED = "The post has since been scored, and is not over the threshold."
NOT_PARTISAN = (
    "Its score gives no cause for a flag, so it is rewritten only on request. The score does not "
    "know your own rules: that is for you to judge."
)
CLOSED_TITLE = "Case {id}: closed"
CLOSED = "Its text and author have expired or been erased. Only its figures are kept."
IN_REPLY_TO = "In reply to"
REPORTED = "A member sent this post to the moderators."
NOT_SCORED = "Not scored"
SCORE_WAITING = "A score is on its way."
SCORE_FAILED = "The model would not score this post, so please read it yourself."
REWRITE_ON_REQUEST = "A post in an incident, or a copy of another, is rewritten only on request."
REWRITE_DEFERRED = "There was a backlog, so this post is rewritten only on request."
LEAD_UP = "Just before, the author wrote"
PASSAGE = "The passage"
OTHER_MODEL = "{model} wrote this. Before and After are on its scale, not on that of the flag."
CONFIRM_HINT = "Confirm only records your verdict."

# Buttons
CONFIRM = "Confirm"
DISMISS = "Dismiss"
REWRITE_AGAIN = "Rewrite again"
REWRITE_FIRST = "Write a rewrite"
REOPEN = "Reopen"
MORE = "More"
CONTEXT = "Context"
UNDO = "Undo case {id}"
GIVE_REASON = "Give a reason"
ALLOW = "Don't flag this again"
ALLOW_CASE = "Don't flag case {id}'s text again"

# Decisions
DECISION = "Decision"
CONFIRMED_BY = "Confirmed{by}."
DISMISSED_BY = "Dismissed{by}{reason}."
BY = " by {name}"
LAPSED = "Nobody decided in time, so it has left the queue. You can still decide it."
DISMISS_TITLE = "Dismiss case {id}"
NOW_CONFIRMED = "Case {id} is confirmed. This only records your verdict: the post is untouched."
NOW_KEPT = "Case {id} is confirmed, and the author is told that the decision stands."
NOW_DISMISSED = "Case {id} is dismissed."
NOW_ALLOWED = "The text of case {id} will not be flagged again, unless you reopen the case."
NOT_ALLOWABLE = "Only a dismissed case's text can be allowed, and never an urgent one's."
NOW_REOPENED = "Case {id} is open again."
ALREADY_DECIDED = "Case {id} is already decided, so your click changed nothing. {decision}"
ALREADY_OPEN = "Case {id} is already open."
NOW_REWRITING = "A new rewrite for case {id} is on its way."
REWRITING_TOMORROW = "Today's budget is spent, so the rewrite for case {id} waits for tomorrow's."
ALREADY_REWRITING = "A rewrite for case {id} is already on its way."

# Suggestions
SUGGESTION = "Suggestion"
SUGGESTION_AS_SENT = "Suggestion, as sent"
BY_NUDGE = "Nudge mode offered it. "
APPEAL = "Appeal"
APPEAL_NOTICE_TITLE = "An appeal in case {id}"
APPEAL_NOTICE = "The author said that the flag is wrong. The case shows where the appeal stands."
APPEALS = {
    AppealState.OPEN: (
        "The author says that this is wrong. Dismiss to agree with them, which withdraws any "
        "sanction, or Confirm to let it stand. They will be told the outcome."
    ),
    AppealState.UPHELD: "The author appealed, and moderators agreed.",
    AppealState.REJECTED: "The author appealed, and the flag was kept.",
    AppealState.LAPSED: "The author appealed, and nobody answered in time.",
}

# The queue
ABOUT_QUEUE = "Page through the open cases, worst first"
ABOUT_FILTER = "A member, a #channel, or a kind of case, such as threats, abuse, appeals or reports"
QUEUE_TITLE = "Open cases: {total:,}"
MATCHING_TITLE = "Open cases that match: {total:,}"
DIGEST_QUEUE_TITLE = "Open cases on that card: {total:,}"
QUEUE_EMPTY = "No case is waiting for a decision."
NONE_MATCH = "No open case matches. /polquad queue alone shows them all."
QUEUE_FOOTER = (
    "Page {number} of {pages}. Urgent cases come first, then appeals, grave cases and the hottest."
)
NO_SUCH_AUTHOR = "No member of that name has a case here."
WHICH_AUTHOR = "Several members fit: {names}. Give more of the name, or the id."
NO_SUCH_CHANNEL = "No watched channel has that name."
PREVIOUS = "Previous"
NEXT = "Next"
UP_NEXT = "This is the next case."
ALL_DONE = "Nothing else is waiting there."

# Around a case
ROLES = "Roles"
MEMBER_FOR = "A member for"
MOMENTS = "moments"
CONTEXT_TITLE = "Case {id}: the conversation"
CONTEXT_FOOTER = "Read from the channel just now, and not stored."
POSTED_BEFORE = "{name}, {time} before"
POSTED_AFTER = "{name}, {time} after"
THE_POST = "{name}, the flagged post"
CONTEXT_UNREAD = "I could not read the conversation. {why}"
CONTEXT_PRIVATE = "That channel is private, so I show its other posts only to its own members."
CONTEXT_OUT_OF_BOUNDS = "That channel is gone, or is no longer one whose posts I may show here."

# Somebody at risk
WHAT_TO_DO = "What to do"
CARE = (
    "Write to them privately, soon, as yourself. Listen, and do not argue or promise secrecy. If "
    "a life is in danger now, call the emergency services."
)
WHAT_TO_SAY = "You might say"
WORDS_OF_CARE = (
    "I saw your post and I am worried about you. You are not in trouble. Are you thinking of "
    "hurting yourself? I am here to listen, and I can help you find someone to talk to right now."
)
REACHED_OUT = "I have reached out"
NOT_AT_RISK = "Not at risk"
CARED_FOR = "closed"
REACHED_OUT_BY = "The member was contacted{by}."
NOT_AT_RISK_BY = "Judged not to be at risk{by}."
CARE_HINT = "I tell the member nothing. Closing this removes their words and name."
NOW_CLOSED = "Case {id} is closed. Its words and its author's name go in ten minutes."

# History
ABOUT_HISTORY = "A member's confirmed cases, and what was done"
ABOUT_MEMBER = "A name, a mention or an id"
HISTORY = "The author's other cases"
CASE_GONE = "Erased or expired"
HISTORY_TITLE = "History: {name}"
RECORD = "{cases} and {actions} in the last {days}."
CLEAN_RECORD = "None confirmed or acted on in the last {days}."
HISTORY_OFF = "History is off here. An admin can turn it on in /polquad settings."
HISTORY_OF_WHOM = "Name a member, as in /polquad history rex."

# Actions
DELETE = "Delete post"
TIME_OUT = "Time out"
WARN = "Warn"
BAN = "Ban"
LIFT = "Lift the {names}"
NOTE = "Add a note"
HOW_LONG = "For how long"
A_MODERATOR = "A moderator"
UNCERTAIN = "{line}, or tried to: the outcome is not known, so check by hand."
REASON = "POLQUAD case {id}, by {name}"
NO_OFFENCE = "Case {id} is about someone who may need help, so it takes no sanction."
NO_AUTHOR = "The post in case {id} has no author that I can act on."
NOW_DELETED = "The post is deleted, and case {id} is confirmed."
NOW_TIMED_OUT = "The author is timed out for {time}, and case {id} is confirmed."
NOW_WARNED = "The author was warned privately, and case {id} is confirmed."
NOW_BANNED = "The author is banned, and case {id} is confirmed."
TOLD = "The author was told why, and how to appeal."
UNTOLD = "No message reached the author."
WITHDRAWN = "This was withdrawn."
NO_BAN = "I ban only for a threat or for doxxing."
BAN_LABEL = "What to tell the author"
BAN_HINT = "They get this and how to appeal, without your name, and are then banned."
NOW_LIFTED = "The {name} is lifted."
NOT_LIFTED = "The {name} still stands, for somebody else to lift. {why}"
NOTHING_TO_LIFT = "Case {id} has no timeout or ban that is still in force."
BANNED_ELSEWHERE = "They are banned in another case too."
LONGER_TIMEOUT = "They have a longer timeout for something else."
WARNING_LABEL = "The warning"
WARNING_HINT = (
    "The author gets it privately, with the rule and how to appeal, and without your name."
)
NOTE_LABEL = "Note"
NOTE_HINT = "Only moderators see it, unless the author downloads their data."
TOO_MANY_NOTES = "Case {id} has no room for another note."


def warning_for(case: Case) -> str:
    return case.offence.rule.wording.warning if case.offence else Wording.warning
