"""What the bot says about incidents and digests."""

from core.chat.incidents import Trend

# Digests
DIGEST_TITLE = "Digest: {posts}"
DIGEST_REASON = (
    " had flags that are set to digest only, more than its hourly cap on cards, or copies of one "
    "text."
)
DIGEST_EMPTIED = "Its cases are now part of an incident."

# Incidents
INCIDENT_TITLE = "Incident {id}: {state}"
STATES = {
    Trend.RISING: "{a_kind} is heating up",
    Trend.STEADY: "{a_kind} is going on",
    Trend.COOLING: "{a_kind} is cooling down",
    None: "the {kind} has ended",
}
ARGUMENT = {"a_kind": "an argument", "kind": "argument"}
PILE_ON = {"a_kind": "a pile-on", "kind": "pile-on"}
ATTACKED = "Being attacked"
UNNAMED = "A member"
WHERE = "Where"
OPEN_CONVERSATION = "Open the conversation"
SINCE = "Since"
LATEST = "Latest flag"
WHO = "Who"
INCIDENT_FOOTER = "This card stays current. The incident ends after half an hour without a flag."
COOLED_DOWN = "A cool-down notice was posted."
MAYBE_COOLED_DOWN = "A cool-down notice was begun. Look in the channel to see whether it arrived."
SLOWED_UNTIL = "Slow mode is on, at {seconds} seconds, until "
MAYBE_SLOWED = " I cannot tell whether it was set, so check the channel."
STUCK = "I was refused when I tried to turn slow mode off. I keep trying, or you can do it by hand."

# The timeline
TIMELINE = "Timeline"
TIMELINE_TITLE = "Incident {id}: timeline, page {page} of {pages}"
TIMELINE_FOOTER = "Calm posts are read from the channel and not stored. Times are in {zone}."
EARLIER = "Earlier"
LATER = "Later"
GONE = "Expired or erased."
CALM_NEEDS_CHAT = "Calm posts are not stored, and there is no connection to read them by."
CALM_IS_PRIVATE = "Calm posts are left out where the conversation is closed to you."
CALM_UNREADABLE = "Some calm posts are missing, because the conversation could not be read."
CALM_CUT = "It is a long conversation, so its later calm posts are left out."

# Both
WAITING = "Waiting for a decision: {waiting:,} of {total:,}."
MORE = "And {texts:,} more, not shown here."
ONE_BY_ONE = "Review one by one"
CONFIRM_ALL = "Confirm all"
DISMISS_ALL = "Dismiss all"
ALL_HINT = "For the cases that the card held when you clicked, but no grave case or appeal."
NOW_DECIDED = "Cases {verdict}: {count:,}. Any grave case, appeal or post of yours is left."
NONE_TO_DECIDE = (
    "Nothing was left to decide at a stroke. Grave cases, appeals and your own posts are "
    "decided one by one."
)
NO_INCIDENT = "There is no such incident here."

# Calming it
COOL_DOWN = "Post a cool-down notice"
COOL_DOWN_FORM = "Cool-down notice"
COOL_DOWN_LABEL = "Notice"
COOL_DOWN_HINT = "Everyone in the conversation will see it. It names nobody."
COOL_DOWN_TEXT = (
    "This is getting heated. Every view is welcome here, but insults are not. Please take a "
    "breath before you reply, and answer the argument, not the person."
)
COOL_DOWN_TITLE = "From the moderators"
CANNOT_POST = "You cannot post there by hand, so I will not do it for you."
NOW_COOLED_DOWN = "The notice is posted."
SLOW_MODE = "Slow mode"
SECONDS = "Seconds between a member's posts"
HOW_LONG = "For how long"
SLOW_REASON = "POLQUAD incident {id}, by {name}"
SLOW_BY_ITSELF = "POLQUAD incident {id}: slow mode by itself"
SLOWED_TITLE = "Slow mode is on"
SLOWED_NOTICE = (
    "This conversation is heated, so everyone can post once in {seconds} seconds. It is aimed at "
    "nobody, and ends by itself at "
)
SLOW_OVER = "POLQUAD incident {id}: slow mode's time is up"
ALREADY_SLOW = "Slow mode is already on there, so your click changed nothing."
NOW_SLOWED = "Slow mode is on for {time}. I will then put it back as it was."
SUGGEST_ALL = "Suggest rewrites to all"
NOW_SUGGESTING = (
    "{authors} will each be offered a calmer wording of their worst post, privately, if the model "
    "finds a faithful one."
)
NOBODY_TO_SUGGEST_TO = "Everyone here who can have a suggestion has had one."
