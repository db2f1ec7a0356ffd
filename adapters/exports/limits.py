"""Limits on input, set well above what the platforms export."""

MAX_MESSAGE_CHARACTERS = 100_000
# One line, table cell or JSON message with all its metadata.
MAX_RECORD_CHARACTERS = 10_000_000
MAX_UNPACKED_BYTES = 20 * 2**30
MAX_JSON_DEPTH = 100
# How far back a reply's post is remembered.
MAX_REPLY_DISTANCE = 10_000
