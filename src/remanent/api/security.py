"""Verification, grants, keys and encryption."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from remanent import inputs
from remanent.api.base import Base
from remanent.api.operations import operation
from remanent.core import grants as grants
from remanent.errors import InvalidInput
from remanent.inputs import Duration
from remanent.records import Access, Grant, Verification
from remanent.security.chain import Checkpoint
from remanent.security.vault import Secret
from remanent.store import encryption, spaces


class SecurityOperations(Base):
    @operation(
        "read",
        head="A head from an earlier check, or a write's receipt, that the log must still hold",
        owner="The owner's public key, from a place of your own; by default the key that this store signs with",
    )
    def verify(self, *, head: str | None = None, owner: str | None = None) -> Verification:
        """Check the space's records against its signed log, and name any that was changed."""
        from remanent.store.verification import verify

        scope, kept = self._scope, None if head is None else Checkpoint.parse(head)
        if owner is not None and not (isinstance(owner, str) and re.fullmatch(r"[0-9a-fA-F]{64}", owner.strip())):
            raise InvalidInput("An owner's public key is 64 hexadecimal digits, as `verify` gives it.")
        keys = [bytes.fromhex(owner)] if owner else [key.public for key in scope.engine.store.keys.held()]
        with scope.read() as transaction:
            result = verify(transaction, scope.space, keys, kept)
            of_grants = (
                verify(transaction, grants.SPACE, keys).problems
                if scope.caller is None or scope.caller.spaces is None
                else []
            )
        problems = result.problems + [f"Among the grants: {problem}" for problem in of_grants]
        return replace(result, ok=not problems, problems=problems)

    @operation(scope="any")
    def spaces(self) -> list[str]:
        """List the store's spaces or, for a delegate, those that it was granted."""
        caller = self._scope.caller
        if caller and caller.spaces is not None:
            return sorted(caller.spaces)
        with self._scope.read() as transaction:
            return [name for name in spaces.names(transaction) if not name.startswith(inputs.RESERVED)]

    @operation(scope="any", on_command_line=False)
    def rights(self) -> list[Access]:
        """List what the caller may do in this space."""
        return [access for access in get_args(Access) if self._scope.may(access)]

    @operation(
        "own",
        scope="store",
        name="What to call the delegate; its writes show this name",
        spaces="The spaces that it may use; by default this one",
        all_spaces="Every space, now and later",
        access="Any of read, write, erase and own; by default read",
        expires_in="How long the grant lasts, such as 30d; by default until it is revoked",
        public_key="The Ed25519 key that will sign its requests, in hexadecimal; without one, a token is made",
    )
    def grant(
        self,
        name: str,
        *,
        spaces: Sequence[str] | None = None,
        all_spaces: bool = False,
        access: Sequence[Access] = ("read",),
        expires_in: Duration | None = None,
        public_key: str | None = None,
    ) -> Grant:
        """Let a delegate use some spaces through a server. Its token is shown only now."""
        scope = self._scope
        until = None if expires_in is None else scope.intake.time(None) + inputs.duration(expires_in, "expires_in")
        named = None if all_spaces else [scope.space] if spaces is None else spaces
        return grants.grant(scope.engine.store, name, named, access, until, public_key)

    @operation("own", scope="store", name="The delegate's name")
    def revoke(self, name: str) -> Grant:
        """End a delegate's access, from its next request on."""
        return grants.revoke(self._scope.engine.store, name)

    @operation("own", scope="store")
    def grants(self) -> list[Grant]:
        """List the delegates, past and present."""
        return grants.grants(self._scope.engine.database)

    @operation("own", scope="machine")
    def rotate_key(self) -> str:
        """Replace the owner's signing key in every space, and return the new public key."""
        return self._scope.engine.store.rotate_key().hex()

    def encrypt(self, *, passphrase: str | None = None, key_file: str | os.PathLike[str] | None = None) -> None:
        """Encrypt the store or, if it is already, change its passphrase or key file."""
        self._scope.require_whole_store()
        if (secret := Secret.given(passphrase, key_file)) is None:
            raise InvalidInput("Give the new `passphrase`, or the path of a `key_file`.")
        encryption.change_secret(self._scope.engine.database, secret)
