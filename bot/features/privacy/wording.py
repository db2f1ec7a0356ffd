"""Everything that the bot says about privacy."""

ABOUT_PRIVACY = "What is kept; opt in or out, download or erase your data"

KEPT = "What I keep"
KEPT_BODY = (
    "A post that is flagged or sent to the moderators: its text, author, score, explanation and "
    "rewrite, the post that it answers, and your posts just before if it was flagged with them, "
    "for {days}, and up to a week after a sanction or an appeal. After that only anonymous "
    "figures stay.\n"
    "A threat, doxxing or abuse keeps its words if you edit, delete or erase it, and stays until "
    "it is decided, a year at most. Moderators' notes are kept with the case.\n"
    "A post that suggests you may harm yourself: only until moderators close it, unless it is "
    "also one of those three. Being at risk is never held against you.\n"
    "A warning, deletion, timeout or ban: who, what, when and for which reason, for {days} from "
    "then, even if you erase your data. Moderators may see it as your history.\n"
    "A post waiting for a score: until it has one, {pending_days} days at most.\n"
    "Any other post in a watched channel: its id and score, with no text and no author, for "
    "{receipt_days} days.\n"
    "Your /neutralize texts: {request_hours} hours.\n"
    "I keep no score, leaning or ranking of any member, and train nothing on your posts."
)
ENCRYPTED = "Stored text is encrypted."
UNENCRYPTED = "Stored text is not encrypted."
SENT = "Where text goes"
SENT_NOWHERE = "The model runs on this bot's own machine, so no AI provider gets your text."
SENT_TO = (
    "Posts that are flagged, political or hard to judge, the posts that they answer, and "
    "/neutralize texts may go to the model {model}, at {where}, without their authors' names."
)
ITS_PROVIDER = "its provider"
SENT_TO_MODERATORS = (
    "Flagged posts are shown to the moderators, who can ask to see the messages around them. They "
    "may be told if a post suggests that its author is at risk, so that somebody can reach out."
)
MESSAGES = "Direct messages"
MESSAGES_ON = "On: I will message you about a suggestion or a sanction for a post of yours."
MESSAGES_OFF = (
    "Off: any suggestion for a post of yours waits in /polquad inbox. Unless you chose Do not "
    "message me, I tell you of it privately in the server, and send a timeout or a ban by direct "
    "message. Sanctions and answers to appeals are otherwise told in the server."
)

DOWNLOAD = "Download my data"
DOWNLOAD_TITLE = "Your data"
DOWNLOAD_BODY = "This is what I hold about you here. Erasing it will not reach this file."
ERASE = "Erase my data"
ERASE_TITLE = "Erase your data?"
ERASE_BODY = (
    "This removes your name and words from everything I store here, and from the moderators' "
    "cards that I can still reach. Your cases are closed, with their suggestions and appeals. "
    "It cannot be undone. A post flagged as a threat, doxxing or abuse is held for now, as is the "
    "bare record of any warning, deletion, timeout or ban. I will tell you until when."
)
OUT_OF_REACH = "What it cannot reach"
OUT_OF_REACH_BODY = (
    "Your posts in the chat, messages already sent to you or posted for you, anything that "
    "people have copied or exported, the operator's backups, and what a model provider keeps. "
    "I will remember it if you turned messages off, or if an admin made you a moderator or exempt. "
    "New posts in watched channels are still read."
)
ERASE_NOW = "Erase it now"
KEEP = "Keep it"
ERASED_TITLE = "Erased"
ERASED = "I erased {texts} of yours, and your name. The moderators' cards are being updated."
ERASED_IN_PART = "Erased, except for what is held"
ERASED_THE_REST = "I erased {texts} of yours."
HELD = "What is held, and why"
HELD_WHY = (
    "I still hold {posts} of yours, with your name, as evidence of a threat, doxxing or abuse, so "
    "that moderators can keep members safe. If they dismiss one, it is erased at once. Download my "
    "data has their words."
)
RECORD = "The record of sanctions"
RECORD_WHY = (
    "Moderators can still see that you had these, when, and for which reason. The record has your "
    "name, and none of your words."
)
HELD_POST = "Your post in "
HELD_UNTIL = ", is held until "
HELD_IF_UNDECIDED = ". If it is undecided then, it stays until it is, and at the latest until "
NOTHING_TO_ERASE = "I hold no text of yours here, and no case names you."
