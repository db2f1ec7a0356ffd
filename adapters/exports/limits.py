"""Limits on input, set well above what the platforms export."""

# One line, table cell or JSON message with all its metadata.
MAX_RECORD_CHARACTERS = 10_000_000
# One file, or the JSON files of a zip or folder together.
MAX_UNPACKED_BYTES = 20 * 2**30
MAX_JSON_DEPTH = 100
# How far back a reply's post is remembered.
MAX_REPLY_DISTANCE = 10_000
