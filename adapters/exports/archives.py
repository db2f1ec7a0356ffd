"""A folder or a zip: a Slack export, Discord's data package, or a file for each channel."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from adapters.exports import discord_text, slack_json
from adapters.exports.entries import Entries, Entry, Unreadable
from adapters.exports.formats import check_size, read_file
from adapters.exports.json_files import top_value
from adapters.exports.json_stream import Item, Items, document_items
from adapters.exports.text import Source
from adapters.exports.values import as_object, as_text
from core.errors import InputError

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MEMBER_FILES = ("users.json", "org_users.json")
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".html")
# A channel's folder, an export's folder, and a folder around an export.
_FOLDER_PATTERNS = ("*", "*/*", "*/*/*", "*/*/*/*")
# DiscordChatExporter names a file "Server - Category - channel [id]".
_CHANNEL_IN_NAME = re.compile(r".* - (.+?) \[\d+\].*")
_UTF8_NAME_FLAG = 0x800
# zipfile raises RuntimeError for a password or an unknown compression method.
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_DAMAGED = "the file is damaged, locked or needs a password"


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
    described = {file.name.parent: file for file in files if file.name.name == "channel.json"}
    if days := [file for file in files if _DAY_FILE.fullmatch(file.name.name)]:
        check_size(files)
        return _read_slack(days, [file for file in files if file.name.name in _MEMBER_FILES])
    if package := [
        it for it in files if it.name.stem == "messages" and it.name.parent in described
    ]:
        files = package
    # Any other text file here is more likely a note than a conversation.
    files = [it for it in files if it.name.suffix.lower() != ".txt" or _is_discord_text(it)]
    if not files:
        raise InputError(
            "not a Slack export, and it holds no JSON, CSV or text export of a channel"
        )
    check_size(files)
    return (
        entry
        for file in files
        for entry in _read_channel(file, described.get(file.name.parent), column)
    )


def _may_hold_messages(file: Source) -> bool:
    """Not a system's own files, nor the attachments that an exporter saves beside a channel."""
    *folders, name = file.name.parts or [""]
    is_aside = any(it == "__MACOSX" or it.endswith("_Files") or it == ".git" for it in folders)
    return file.name.suffix.lower() in _SUFFIXES and not is_aside and not name.startswith(".")


def _is_discord_text(file: Source) -> bool:
    try:
        return discord_text.is_export(file.head())
    except _DAMAGE:
        # Reading it says so.
        return True


def _read_channel(file: Source, description: Source | None, column: str | None) -> Entries:
    label = repr(f"{file.name.parent.name}/{file.name.name}".lstrip("/"))
    try:
        channel = _CHANNEL_IN_NAME.sub(r"\1", file.name.stem)
        if description:
            named = top_value(description, description.head(), "name")
            channel = as_text(named) or file.name.parent.name
        for entry in read_file(file, column):
            if isinstance(entry, Entry):
                entry = replace(entry, channel=entry.channel or channel)
            yield replace(entry, place=f"{label}, {entry.place}")
    except InputError as error:
        yield Unreadable(label, str(error))
    except _DAMAGE:
        yield Unreadable(label, _DAMAGED)


def _read_slack(days: Sequence[Source], member_files: Sequence[Source]) -> Entries:
    users = (item for file in member_files for item in _items(file))
    listed = (slack_json.to_member(as_object(u.value)) for u in users if isinstance(u, Item))
    members = {member.id: member for member in listed if member.id}
    for day in days:
        for item in _items(day):
            if isinstance(item, Unreadable):
                yield item
            elif isinstance(item.value, dict):
                channel = day.name.parent.name
                yield from slack_json.to_entries(item.place, item.value, channel, members)
            else:
                yield Unreadable(item.place, "not a message")


def _items(file: Source) -> Items:
    label = repr(f"{file.name.parent.name}/{file.name.name}")
    try:
        with file.text() as stream:
            if stream.read(1024).lstrip().startswith("["):
                stream.seek(0)
                yield from document_items(stream, "item", label)
            else:
                yield Unreadable(f"{label}, line 1", "not a list of messages")
    except _DAMAGE:
        yield Unreadable(label, _DAMAGED)
