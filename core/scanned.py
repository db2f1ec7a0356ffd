"""A scanned file is a community of its own, on a platform that has no chat."""

FILE_PLATFORM = "file"
