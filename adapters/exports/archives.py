"""A folder or a zip: a Slack export, Discord's data package, or a file for each channel."""

import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from adapters.exports import slack_json
from adapters.exports.entries import BadRow, Entries, Entry
from adapters.exports.formats import check_size, read_file
from adapters.exports.json_stream import Item, document_items, opening
from adapters.exports.text import COMMENT_LINE, Source
from adapters.exports.transcripts import is_transcript
from adapters.exports.values import as_object, as_text
from core.chat.message import Member
from core.errors import InputError

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json", re.IGNORECASE)
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".html")
# A channel's folder, an export's folder, and a folder around an export.
_FOLDER_PATTERNS = ("*", "*/*", "*/*/*", "*/*/*/*")
# DiscordChatExporter names a file "Server - Category - channel [id]".
_CHANNEL_IN_NAME = re.compile(r".* - (.+?) \[\d+\].*")
_UTF8_NAME_FLAG = 0x800
# zipfile raises RuntimeError for a password or an unknown compression method.
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def read_folder(path: Path, column: str | None) -> Entries:
    top = PurePosixPath(path.resolve().name)
    found = (file for pattern in _FOLDER_PATTERNS for file in path.glob(pattern) if file.is_file())
    return _read(
        [Source.on_disk(it, top / it.relative_to(path).as_posix()) for it in found], column
    )


def read_zip(path: Path, column: str | None) -> Entries:
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, ValueError):
        raise InputError("the zip is damaged or incomplete: download it again") from None
    with archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise InputError("it is a spreadsheet or a document: save it as CSV or text first")
        # zipfile never unpacks more than the size that a member declares.
        members = archive.infolist()
        files = [Source(_name(it), it.file_size, partial(archive.open, it)) for it in members]
        yield from _read(files, column)


def _name(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:
        with suppress(UnicodeError):  # Many archivers write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/"))


def _read(found: Sequence[Source], column: str | None) -> Entries:
    files = sorted(filter(_may_hold_messages, found), key=lambda file: file.name)
    described = {file.name.parent: file for file in _named(files, "channel.json")}
    if days := [file for file in files if _DAY_FILE.fullmatch(file.name.name)]:
        check_size(files)
        yield from _read_slack(days, _named(files, "users.json", "org_users.json"))
        return
    package = [it for it in files if it.name.stem == "messages" and it.name.parent in described]
    files = [it for it in package or files if not _is_a_note(it)]
    if not files:
        raise InputError("not a Slack export, and it holds no JSON, CSV or text export of a chat")
    check_size(files)
    for file in files:
        yield from _located(file, _read_channel(file, described.get(file.name.parent), column))


def _named(files: Sequence[Source], *names: str) -> list[Source]:
    return [file for file in files if file.name.name.lower() in names]


def _may_hold_messages(file: Source) -> bool:
    """Not a system's own files, nor the attachments that an exporter saves beside a channel."""
    *folders, name = file.name.parts or [""]
    is_aside = any(it == "__MACOSX" or it.endswith("_Files") or it == ".git" for it in folders)
    return file.name.suffix.lower() in _SUFFIXES and not is_aside and not name.startswith(".")


def _is_a_note(file: Source) -> bool:
    with suppress(*_DAMAGE):  # Reading it says what is wrong.
        return file.name.suffix.lower() == ".txt" and not is_transcript(file.head())
    return False


def _located(file: Source, entries: Entries) -> Entries:
    """Name the file in each place. What is wrong with it costs no other file."""
    label = repr(f"{file.name.parent.name}/{file.name.name}".lstrip("/"))
    try:
        yield from (replace(entry, place=f"{label}, {entry.place}") for entry in entries)
    except InputError as error:
        yield BadRow(label, str(error))
    except _DAMAGE:
        yield BadRow(label, "the file is damaged, locked or needs a password")


def _read_channel(file: Source, description: Source | None, column: str | None) -> Entries:
    channel = _CHANNEL_IN_NAME.sub(r"\1", file.name.stem)
    if description:
        with description.text() as stream:
            channel = as_text(opening(stream)[1].get("name")) or file.name.parent.name
    for entry in read_file(file, column):
        if isinstance(entry, Entry):
            is_direct = entry.is_direct or file.name.stem.startswith("Direct Messages - ")
            named = entry.channel or channel
            entry = replace(entry, file=str(file.name), channel=named, is_direct=is_direct)
        yield entry


def _read_slack(days: Sequence[Source], member_files: Sequence[Source]) -> Entries:
    members: dict[str, Member] = {}
    for file in member_files:
        with suppress(*_DAMAGE), file.text() as stream:
            users = (it.value for it in document_items(stream, "item") if isinstance(it, Item))
            members |= {
                it.id: it for it in map(slack_json.to_member, map(as_object, users)) if it.id
            }
    for day in days:
        yield from _located(day, _read_day(day, members))


def _read_day(day: Source, members: Mapping[str, Member]) -> Entries:
    if not COMMENT_LINE.sub("", day.head()).lstrip().startswith("["):
        raise InputError("not a list of messages")
    with day.text() as stream:
        for item in document_items(stream, "item"):
            if isinstance(item, BadRow):
                yield item
            elif isinstance(item.value, dict):
                channel = day.name.parent.name
                yield from slack_json.to_entries(item.place, item.value, channel, members)
            else:
                yield BadRow(item.place, "not a message")
