"""A Slack export, zipped or unpacked: a folder per channel, and in it a file per day."""

import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from adapters.exports import slack_json
from adapters.exports.entries import Entries, Unreadable
from adapters.exports.json_stream import Item, Items, document_items
from adapters.exports.limits import MAX_UNPACKED_BYTES
from adapters.exports.text import decode
from adapters.exports.values import as_object
from core.errors import InputError

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MEMBER_FILES = ("users.json", "org_users.json")
# A channel's folder, an export's folder, and a folder around an export.
_FOLDER_PATTERNS = ("*.json", "*/*.json", "*/*/*.json")
_UTF8_NAME_FLAG = 0x800
# zipfile raises RuntimeError for a password or an unknown compression method.
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

_Files = Mapping[PurePosixPath, Callable[[], IO[bytes]]]


def read_folder(path: Path) -> Entries:
    top = PurePosixPath(path.resolve().name)
    found = [file for pattern in _FOLDER_PATTERNS for file in path.glob(pattern) if file.is_file()]
    _check_size(sum(file.stat().st_size for file in found))
    return _read({top / file.relative_to(path).as_posix(): partial(_open, file) for file in found})


def read_zip(path: Path) -> Entries:
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, ValueError):
        raise InputError("the zip is damaged or incomplete: download it again") from None
    with archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".json")]
        # zipfile never unpacks more than the size that a member declares.
        _check_size(sum(member.file_size for member in members))
        yield from _read({_name(member): partial(archive.open, member) for member in members})


def _check_size(unpacked_bytes: int) -> None:
    if unpacked_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"it unpacks to over {MAX_UNPACKED_BYTES // 2**30} GiB: export a shorter period"
        )


def _open(file: Path) -> IO[bytes]:
    return file.open("rb")


def _name(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:
        with suppress(UnicodeError):  # Many archivers write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/"))


def _read(files: _Files) -> Entries:
    names = [name for name in files if "__MACOSX" not in name.parts]
    days = sorted(name for name in names if _DAY_FILE.fullmatch(name.name))
    if not days:
        raise InputError(
            "not a Slack export, which has files like general/2025-01-31.json; "
            "for other formats, name one unpacked JSON, CSV or text file"
        )
    users = (item for name in names if name.name in _MEMBER_FILES for item in _items(files, name))
    listed = (slack_json.to_member(as_object(u.value)) for u in users if isinstance(u, Item))
    members = {member.id: member for member in listed if member.id}
    for day in days:
        for item in _items(files, day):
            if isinstance(item, Unreadable):
                yield item
            elif isinstance(item.value, dict):
                yield slack_json.to_entry(item.place, item.value, day.parent.name, members)
            else:
                yield Unreadable(item.place, "not a message")


def _items(files: _Files, name: PurePosixPath) -> Items:
    label = repr(f"{name.parent.name}/{name.name}")
    try:
        with files[name]() as raw, decode(raw) as stream:
            if stream.read(1024).lstrip().startswith("["):
                stream.seek(0)
                yield from document_items(stream, "item", label)
            else:
                yield Unreadable(f"{label}, line 1", "not a list of messages")
    except _DAMAGE:
        yield Unreadable(label, "the file is damaged, locked or needs a password")
