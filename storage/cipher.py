"""Turns members' words into their stored form, and back."""

from base64 import urlsafe_b64encode
from typing import Self
from weakref import WeakKeyDictionary

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from sqlalchemy import Dialect

from core.errors import PolquadError


class UnreadableError(PolquadError):
    """Stored text does not open with this key."""


class Cipher:
    """With no key, text is stored as it is."""

    def __init__(self, fernet: Fernet | None = None) -> None:
        self._fernet = fernet

    @classmethod
    def from_key(cls, key: str, salt: bytes) -> Self:
        secret = key.encode(errors="surrogateescape")
        derived = Scrypt(salt, length=32, n=2**15, r=8, p=1).derive(secret)
        return cls(Fernet(urlsafe_b64encode(derived)))

    def seal(self, text: str) -> str:
        return self._fernet.encrypt(text.encode()).decode() if self._fernet else text

    def unseal(self, stored: str) -> str:
        if self._fernet is None:
            return stored
        try:
            return self._fernet.decrypt(stored.encode()).decode()
        except InvalidToken:
            raise UnreadableError("Stored text could not be decrypted: it is damaged.") from None


PLAIN = Cipher()
# A column type sees nothing of its database but the dialect, and each engine has its own.
_BY_DIALECT: WeakKeyDictionary[Dialect, Cipher] = WeakKeyDictionary()


def use_cipher(dialect: Dialect, cipher: Cipher) -> None:
    _BY_DIALECT[dialect] = cipher


def cipher_of(dialect: Dialect) -> Cipher:
    return _BY_DIALECT.get(dialect, PLAIN)
