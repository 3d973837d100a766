"""Encryption at rest: AES-256-GCM under a key for each space, which the user's key file or passphrase wraps."""

import json
import os
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

from remanent.errors import InvalidInput, WrongKey
from remanent.private_files import write_private

_NONCE = 12
_SCRYPT = {"n": 2**17, "r": 8, "p": 1}  # OWASP's recommendation
_MIN_KEY_FILE = 32


class Vault:
    """For a space that isn't encrypted, everything passes through."""

    def seal(self, content: bytes) -> bytes:
        return content

    def open(self, content: bytes) -> bytes:
        """Empty if the content was tampered with."""
        return content

    def blind(self, term: int) -> int:
        """What stands for a word in a lookup column, where its plain hash could be guessed."""
        return term


PLAIN = Vault()


class KeyedVault(Vault):
    def __init__(self, key: bytes) -> None:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        self._cipher, self._failures = AESGCM(_derived(key, b"content")), (InvalidTag, TypeError, ValueError)
        self._blinder = blake2b(digest_size=8, key=_derived(key, b"lookup"))

    def seal(self, content: bytes) -> bytes:
        nonce = os.urandom(_NONCE)
        return nonce + self._cipher.encrypt(nonce, content, None)

    def open(self, content: bytes) -> bytes:
        try:
            return self._cipher.decrypt(content[:_NONCE], content[_NONCE:], None)
        except self._failures:
            return b""

    def blind(self, term: int) -> int:
        keyed = self._blinder.copy()
        keyed.update(term.to_bytes(8, "little", signed=True))
        return int.from_bytes(keyed.digest(), "little", signed=True)


def _derived(key: bytes, purpose: bytes, salt: bytes | None = None) -> bytes:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return HKDF(SHA256(), 32, salt, b"remanent " + purpose).derive(key)


@dataclass(frozen=True)
class Secret:
    """What the user holds."""

    passphrase: str | None = field(default=None, repr=False)
    key_file: Path | None = None

    @classmethod
    def given(cls, passphrase: object, key_file: object, *, variables: str | None = None) -> "Secret | None":
        """From the arguments, else from the environment's VARIABLES_PASSPHRASE or VARIABLES_KEY_FILE."""
        if passphrase is None and key_file is None and variables:
            passphrase, key_file = (
                os.environ.get(f"{variables}_{name}") or None for name in ("PASSPHRASE", "KEY_FILE")
            )
        if passphrase is None and key_file is None:
            return None
        if key_file is None and isinstance(passphrase, str) and passphrase:
            return cls(passphrase=passphrase)
        if passphrase is None and isinstance(key_file, str | os.PathLike) and os.fspath(key_file):
            return cls(key_file=Path(key_file).expanduser().absolute())
        raise InvalidInput("Give either a passphrase that isn't empty, or the path of a key file.")

    def new_lock(self) -> tuple[bytes, KeyedVault]:
        """A description, safe to store, from which `unlock` makes the same vault. A missing key file is made."""
        if self.key_file and not self.key_file.exists():
            try:
                write_private(self.key_file, os.urandom(32).hex().encode() + b"\n", replace=False)
            except OSError as error:
                raise InvalidInput(f"The key file {self.key_file} can't be made ({error.strerror}).") from error
        salt = os.urandom(16)
        vault = self._vault(salt)
        kind = "key file" if self.key_file else "passphrase"
        return json.dumps({"kind": kind, "salt": salt.hex(), "check": vault.seal(b"open").hex()}).encode(), vault

    def unlock(self, lock: bytes) -> KeyedVault:
        fields = json.loads(lock)
        vault = self._vault(bytes.fromhex(fields["salt"]))
        if not vault.open(bytes.fromhex(fields["check"])):
            raise WrongKey(
                f"That is not the {str(fields['kind'])[:10]} that this was encrypted with. Nothing was changed."
            )
        return vault

    def _vault(self, salt: bytes) -> KeyedVault:
        if self.key_file is None:
            import unicodedata

            from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

            typed = unicodedata.normalize("NFKC", self.passphrase or "").encode(errors="surrogatepass")
            return KeyedVault(Scrypt(salt, 32, **_SCRYPT).derive(typed))
        try:
            content = self.key_file.read_bytes().removeprefix(b"\xef\xbb\xbf").strip()
        except OSError as error:
            raise WrongKey(f"The key file {self.key_file} can't be read ({error.strerror}).") from error
        if len(content) < _MIN_KEY_FILE:
            raise WrongKey(
                f"{self.key_file} is too short for a key. Name a file that doesn't exist yet, to have one made."
            )
        return KeyedVault(_derived(content, b"key file", salt))


class Keyring:
    """The vaults of a store's spaces. `master` wraps their keys; it is None if the store isn't encrypted."""

    def __init__(self) -> None:
        self.master: KeyedVault | None = None
        self.lock: bytes | None = None
        self.vaults: dict[str, Vault] = {}
        self._wrapped: dict[str, bytes] = {}

    def new_key(self) -> bytes:
        """A wrapped key for a new space; empty for none."""
        return self.master.seal(os.urandom(32)) if self.master else b""

    def unwrapped(self, wrapped: bytes) -> Vault:
        if not wrapped:
            return PLAIN
        if not (key := self.master and self.master.open(wrapped)):
            raise WrongKey.missing()
        return KeyedVault(key)

    def vault(self, space: str, wrapped: bytes) -> Vault:
        if not wrapped:
            return PLAIN
        if self._wrapped.get(space) != wrapped:
            self.vaults[space] = self.unwrapped(wrapped)
            self._wrapped[space] = wrapped
        return self.vaults[space]
