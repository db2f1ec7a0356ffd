"""Reads chat exports and other files of messages."""

from adapters.exports.columns import ColumnError
from adapters.exports.entries import BadRow, Row
from adapters.exports.reader import Export, read_export

__all__ = ["BadRow", "ColumnError", "Export", "Row", "read_export"]
