"""The settings files and the data folder."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from bot.checkup.check import Check
from bot.settings import ENV_FILE, TOML_FILE, Settings, unknown_variables

_TOO_LITTLE_GB, _LITTLE_GB = 0.05, 1.0


def check_settings_files(settings: Settings) -> Iterator[Check]:
    for name, meant in unknown_variables().items():
        fix = f"Did you mean {meant}?" if meant else "Remove it."
        yield Check.warning("Settings", f"{name} is not a setting, and is ignored.", fix)
    if os.name == "posix":
        for file in (ENV_FILE, TOML_FILE):
            if _holds_secrets(file) and file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
                detail = f"Other users can read the secrets in {file}."
                yield Check.warning("Settings", detail, f"Run: chmod 600 {file}")
    if settings.discord_token and not settings.encryption_key:
        detail = "Stored posts are not encrypted, which Discord's developer terms require."
        yield Check.warning("Encryption", detail, "Run `polquad init` to add a key.")


def check_disk(home: Path) -> Check:
    folder = nearest_existing(home)
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        detail = f"{folder} is not a folder that this user can write to."
        return Check.failed("Disk", detail, "Change its permissions, or set POLQUAD_HOME.")
    free = free_gb(folder)
    detail = f"{home} has {free:.2f} GB free."
    if free >= _LITTLE_GB:
        return Check.passed("Disk", detail)
    verdict = Check.failed if free < _TOO_LITTLE_GB else Check.warning
    return verdict("Disk", detail, "Make room, or set POLQUAD_HOME to another disk.")


def free_gb(folder: Path) -> float:
    return shutil.disk_usage(nearest_existing(folder)).free / 1e9


def nearest_existing(path: Path) -> Path:
    path = path.absolute()
    return next(each for each in (path, *path.parents) if each.exists())


def _holds_secrets(file: Path) -> bool:
    content = file.read_bytes().lower() if file.is_file() else b""
    return any(word in content for word in (b"_token", b"_key", b"database_url"))
