"""Reads chat exports and other files of messages."""

from adapters.exports.reader import read_export
from adapters.exports.rows import BadRow, Export, Row

__all__ = ["BadRow", "Export", "Row", "read_export"]
