"""What the bot says to moderators about cases, decisions, the queue and digests."""

from storage.tables import AppealState, DismissReason, ReviewStatus

# Cases
CASE_TITLE = "Case {id}: flagged post"
POST = "Post"
AUTHOR = "Author"
UNKNOWN_AUTHOR = "Unknown"
CHANNEL = "Channel"
REWRITE_WAITING = "A rewrite is on its way."
REWRITE_FAILED = "The rewrite failed: the model gave no usable answer. The flag stands."
POST_EDITED = "The post was edited. This is its latest text."
POST_CLEARED = "The post was edited, and is no longer over the threshold."
POST_DELETED = "The post was deleted."
CASE_FOOTER = "Scored by {model}. Nothing has been done to the post."
PERSPECTIVES = "Perspectives"
PERSPECTIVES_TITLE = "Case {id}: perspectives"
PERSPECTIVES_FOOTER = "What each side would object to. A model wrote these, to inform the rewrite."
NO_PERSPECTIVES = "This case has no perspectives."

# A case's card
TITLES = {
    ReviewStatus.CONFIRMED: "Case {id}: confirmed",
    ReviewStatus.DISMISSED: "Case {id}: dismissed",
    ReviewStatus.LAPSED: "Case {id}: lapsed",
}
REPORTED_TITLE = "Case {id}: sent in by a member"
APPEALED_TITLE = "Case {id}: appealed"
CLOSED_TITLE = "Case {id}: closed"
CLOSED = "Its text and author have expired or been erased. Only its figures are kept."
IN_REPLY_TO = "In reply to"
REPORTED = "A member sent this post to the moderators."
NOT_SCORED = "Not scored"
SCORE_WAITING = "A score is on its way."
SCORE_FAILED = "The model gave no usable score. The case stands."
REWRITE_ON_REQUEST = "This is a copy of another case's text, so it is rewritten only on request."
REWRITE_DEFERRED = "There was a backlog, so this post is rewritten only on request."
EXPLANATION_WAITING = "An explanation is on its way."
EXPLANATION_ON_REQUEST = "An explanation comes with the rewrite, if you ask for one."
EXPLANATION_FAILED = "The model gave no usable explanation. The flag stands, but sends no nudge."
EXPLAINED_AS_ABUSE = "A threat, a slur or a dehumanising post is flagged at any magnitude."
NEVER_NUDGED = "Such a post is never nudged."
OTHER_MODEL = "{model} wrote this. Before and After are on its scale, not on that of the flag."
UNSCORED_FOOTER = "Nothing has been done to the post."
CONFIRM_HINT = "Confirm only records your verdict."

# Buttons
CONFIRM = "Confirm"
DISMISS = "Dismiss"
REWRITE_AGAIN = "Rewrite again"
REWRITE_FIRST = "Write a rewrite"
REOPEN = "Reopen"

# Decisions
DECISION = "Decision"
CONFIRMED_BY = "Confirmed{by}. This only records a verdict: the post is untouched."
DISMISSED_BY = "Dismissed{by}: {reason}."
BY = " by {name}"
LAPSED = "Nobody decided in time, so it has left the queue. You can still decide it."
REASONS = {
    DismissReason.NOT_POLITICAL: "Not political",
    DismissReason.CIVIL: "Civil",
    DismissReason.QUOTATION: "Quotation",
    DismissReason.OTHER: "Other",
}
REASON_HINTS = {
    DismissReason.NOT_POLITICAL: "It is not about politics",
    DismissReason.CIVIL: "It takes a side, but civilly",
    DismissReason.QUOTATION: "It quotes or reports someone else's words",
}
REASON = "Reason"
NO_REASON = "Choose a reason for the dismissal."
DISMISS_TITLE = "Dismiss case {id}"
NOW_CONFIRMED = "Case {id} is confirmed. This only records your verdict: the post is untouched."
NOW_DISMISSED = "Case {id} is dismissed."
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
        "The author says that this is wrong. Dismiss to agree with them, or Confirm to keep the "
        "flag. They will be told the outcome."
    ),
    AppealState.UPHELD: "The author appealed, and moderators agreed.",
    AppealState.REJECTED: "The author appealed, and the flag was kept.",
    AppealState.LAPSED: "The author appealed, and nobody answered in time.",
}

# The queue
ABOUT_QUEUE = "Page through the open cases, worst first"
QUEUE_TITLE = "Open cases: {total:,}"
DIGEST_QUEUE_TITLE = "Open cases in the digest: {total:,}"
QUEUE_EMPTY = "No case is waiting for a decision."
QUEUE_FOOTER = "Page {number} of {pages}. Appeals come first, then abuse, then the highest scores."
CASE = "Case {id}"
PREVIOUS = "Previous"
NEXT = "Next"
TAG_APPEALED = "appealed"
TAG_ABUSIVE = "abusive"
TAG_THREAT = "threat"
TAG_PLAIN_FACT = "plain fact"
TAG_REPORTED = "sent in by a member"
TAG_MAGNITUDE = "magnitude {magnitude}"
TAG_COPIES = "{copies:,} copies"

# Digests
DIGEST_TITLE = "Digest: {total:,} flagged {posts}"
DIGEST_REASON = " had more flags than its hourly cap on cards, or copies of one text."
DIGEST_STATE = "Waiting for a decision: {waiting:,} of {total:,}."
DIGEST_MORE = "And {texts:,} more, not shown here."
DIGEST_FOOTER = "Nothing has been done to the posts."
DISMISS_ALL = "Dismiss all"
DISMISS_ALL_HINT = "For the cases that the digest held when you clicked, except appealed ones."
ONE_BY_ONE = "Review one by one"
NOW_ALL_DISMISSED = "Cases dismissed: {count:,}."
NONE_TO_DISMISS = "The digest's cases are already decided, so your click changed nothing."
