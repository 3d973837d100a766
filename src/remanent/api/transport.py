"""The operations that threads, notes, integrations and imports are built on. A server has a route for each."""

from collections.abc import Mapping, Sequence
from typing import Any

from remanent import inputs
from remanent.api.base import Base
from remanent.api.memories import RecordOperations
from remanent.api.operations import operation
from remanent.inputs import Time
from remanent.records import Record
from remanent.transfer.importers.report import ImportReport
from remanent.working import checks
from remanent.working.values import Address, Entry, Form, Message, Put, Transcript, Window

_FORM = "Which kind of entry"
_PATH = "The folder, as a list of names"
_BEFORE = "Only what was stored before this position in the log"
_ADDRESSES = "Each entry's path and key"


class Transport(Base):
    """One space, as `Memory` sees it, with the three public operations that the handles use too."""

    def __init__(self, memory: RecordOperations) -> None:
        self._space, self._local, self._remote = memory._space, memory._local, memory._remote
        self.recall, self.context, self.get = memory.recall, memory.context, memory.get
        self._memory = memory

    @property
    def address(self) -> tuple[str, str]:
        return (self._remote or self._scope.engine.database).location, self._space

    def get_from(self, space: str | None, id: str) -> Record:
        return (self._memory.space(space) if space else self._memory).get(id)

    @operation(
        "write",
        span="create_memory",
        on_command_line=False,
        items="What `import_from` read: objects with `text`, `at` and so on",
        trust="Take them as the owner's own, which only the owner may do",
        me="The speaker who is the user",
    )
    def import_batch(
        self, items: Sequence[Mapping[str, Any]], *, trust: bool | None = None, me: str | None = None
    ) -> ImportReport:
        """Store one batch of an import, leaving out what is already there."""
        from remanent.transfer.importers.storing import store

        return store(self._scope, items, trust, me)

    @operation(
        "write",
        span="create_memory",
        on_command_line=False,
        by_id="Take a message with the id of an earlier one as a retry. Off for a session, which stores all of a run",
    )
    def add_to_thread(self, thread: str, messages: Any, *, at: Time | None = None, by_id: bool = True) -> list[Record]:
        """Store messages without loss of structure, all or none."""
        from remanent.working import conversation, history_dedup

        name = self._thread(thread)
        drafts = conversation.drafts(
            self._scope.intake, messages, thread=name, at=at, by_id=by_id, earlier=self._scope.last_turns
        )
        with self._scope.change() as ledger:
            return history_dedup.add(self._scope, ledger, name, drafts, is_session=not by_id)

    @operation(
        "write",
        span="create_memory",
        on_command_line=False,
        sent="The messages that were sent to a model, history included",
        replies="What the model replied",
        follows="The id of the response that the request continues",
        replies_only="An earlier call has stored `sent`",
    )
    def add_turn(
        self,
        thread: str,
        sent: Sequence[Message],
        replies: Sequence[Message],
        *,
        follows: str = "",
        replies_only: bool = False,
    ) -> list[Record]:
        """Store those messages of a call to a model that the thread doesn't have yet."""
        from remanent.working import history_dedup

        given = checks.each(sent, dict, "`sent`"), checks.each(replies, dict, "`replies`")
        return history_dedup.record(
            self._scope, self._thread(thread), *given, checks.label(follows, "`follows`"), replies_only=replies_only
        )

    @operation(
        "read",
        span="search_memory",
        on_command_line=False,
        before=_BEFORE,
        since="The `head` of an earlier read, to go on from",
    )
    def read_thread(
        self, thread: str, *, limit: int | None = None, before: int | None = None, since: int | None = None
    ) -> Transcript:
        """Read a thread's messages, or the newest of them, as they were given."""
        from remanent.working import conversation

        return conversation.read(
            self._scope,
            self._thread(thread),
            limit=inputs.limit(limit, "`limit`"),
            before=inputs.limit(before, "`before`"),
            since=inputs.limit(since, "`since`"),
        )

    @operation(
        "read",
        span="search_memory",
        on_command_line=False,
        with_summary="Put the thread's summary in place of older messages",
    )
    def read_window(self, thread: str, budget: int, *, with_summary: bool = False) -> Window:
        """Read the part of a thread that fits a budget of tokens."""
        from remanent.working.window import window

        name, budget = self._thread(thread), inputs.count(budget, "`budget`", inputs.MAX_BUDGET)
        with self._scope.read() as transaction:
            return window(transaction, self._scope.space, name, budget, with_summary=with_summary)

    @operation("write", span="update_memory", on_command_line=False)
    def compact_thread(self, thread: str, budget: int) -> bool:
        """Fold a thread's older messages into its summary. Returns whether the summary changed."""
        from remanent.working.compaction import compact

        return compact(self._scope, self._thread(thread), inputs.count(budget, "`budget`", inputs.MAX_BUDGET))

    @operation("write", span="create_memory", on_command_line=False, to="The name of the new thread", before=_BEFORE)
    def fork_thread(self, thread: str, to: str, *, before: int | None = None) -> int:
        """Copy a thread's messages to a new thread. Returns how many there were."""
        from remanent.working import conversation

        names, before = (self._thread(thread), self._thread(to)), inputs.limit(before, "`before`")
        with self._scope.change() as ledger:
            return conversation.fork(ledger, *names, before)

    @operation(
        "read",
        "erase",
        span="delete_memory",
        on_command_line=False,
        newest_only="Erase only the newest message, and return it",
    )
    def erase_from_thread(self, thread: str, *, newest_only: bool = False) -> list[Message]:
        """Erase a thread, with all that was derived from it."""
        from remanent.working import conversation

        name = self._thread(thread)
        with self._scope.change() as ledger:
            if newest_only:
                return conversation.pop(ledger, name)
            conversation.clear(ledger, name)
            return []

    @operation("write", span="upsert_memory", on_command_line=False, form=_FORM, puts="The entries")
    def put_entries(self, form: Form, puts: Sequence[Put]) -> None:
        """Store entries, all or none. Files and blocks keep their history; any other old value is erased."""
        from remanent.working import entry_changes

        entry_changes.put(self._scope, checks.form(form), checks.each(puts, Put, "`puts`"))

    @operation(
        "read",
        span="search_memory",
        on_command_line=False,
        form=_FORM,
        path=_PATH,
        key="Only the entry with this key",
        deep="Also the folders under `path`",
        before=_BEFORE,
        payloads="Include payloads, and after checkpoints their pending writes",
    )
    def read_entries(
        self,
        form: Form,
        path: Sequence[str] = (),
        *,
        key: str | None = None,
        deep: bool = False,
        limit: int | None = None,
        before: int | None = None,
        payloads: bool = True,
    ) -> list[Entry]:
        """Read the entries of a folder, newest first."""
        from remanent.working import entries

        return entries.read(
            self._scope,
            checks.form(form),
            checks.path(path),
            key=None if key is None else checks.label(key),
            deep=deep,
            limit=inputs.limit(limit, "`limit`"),
            before=inputs.limit(before, "`before`"),
            payloads=payloads,
        )

    @operation("read", span="search_memory", on_command_line=False, path=_PATH)
    def search_items(self, path: Sequence[str], query: str, *, k: int = 10) -> list[Entry]:
        """Find the LangGraph items in or under a folder that best match a query."""
        from remanent.working import entries

        return entries.search(self._scope, "item", checks.path(path), query, k)

    @operation("read", span="search_memory", on_command_line=False, form=_FORM, path=_PATH)
    def list_folders(self, form: Form, path: Sequence[str] = ()) -> list[tuple[str, ...]]:
        """List the folders, from `path` down, that hold entries."""
        from remanent.working import entries

        return entries.occupied(self._scope, checks.form(form), checks.path(path))

    @operation("write", span="update_memory", on_command_line=False, form=_FORM, addresses=_ADDRESSES)
    def renew_entries(self, form: Form, addresses: Sequence[Address]) -> None:
        """Start anew the time after which entries expire."""
        from remanent.working import entry_changes

        entry_changes.renew(self._scope, checks.form(form), checks.addresses(addresses))

    @operation("erase", span="delete_memory", on_command_line=False, form=_FORM, addresses=_ADDRESSES)
    def erase_entries(self, form: Form, addresses: Sequence[Address]) -> int:
        """Erase entries, or whole folders. Returns how many records went."""
        from remanent.working import entry_changes

        form, addresses = checks.form(form), checks.addresses(addresses)
        with self._scope.change() as ledger:
            return entry_changes.erase(ledger, form, addresses)

    def _thread(self, name: object) -> str:
        return self._scope.intake.thread(inputs.label(name, "A thread")) or ""
