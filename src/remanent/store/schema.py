"""The stored format. Append a step to change it; never edit a released one."""

from remanent.errors import StoreError
from remanent.store.database import Transaction

# Each engine fills in {blob}, and {clustered} for tables of small rows that are best kept in key order.
MIGRATIONS: list[str] = [
    """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value {blob} NOT NULL);
    CREATE TABLE spaces (
        space TEXT PRIMARY KEY, owner {blob} NOT NULL, salt {blob} NOT NULL, head BIGINT NOT NULL,
        link {blob} NOT NULL, stamp BIGINT NOT NULL, epoch BIGINT NOT NULL, erased BIGINT NOT NULL,
        embedder TEXT NOT NULL, evicts INTEGER NOT NULL, founder {blob} NOT NULL, wrapped_key {blob} NOT NULL
    ) {clustered};
    CREATE TABLE log (
        space TEXT, seq BIGINT, previous {blob} NOT NULL, operation TEXT NOT NULL, record_id TEXT NOT NULL,
        replaces BIGINT NOT NULL, digest {blob} NOT NULL, author TEXT NOT NULL, at BIGINT NOT NULL,
        signature {blob} NOT NULL, PRIMARY KEY (space, seq)
    ) {clustered};
    CREATE INDEX log_by_record ON log (space, record_id);
    CREATE TABLE records (
        space TEXT, seq BIGINT, position BIGINT NOT NULL, latest INTEGER NOT NULL, id TEXT NOT NULL,
        kind TEXT NOT NULL, form TEXT NOT NULL, thread BIGINT, expires_at BIGINT,
        salt {blob} NOT NULL, body {blob} NOT NULL, PRIMARY KEY (space, seq)
    );
    CREATE INDEX records_by_id ON records (space, id);
    CREATE INDEX records_in_order ON records (space, position) WHERE latest = 1;
    CREATE INDEX records_by_thread ON records (space, thread, position) WHERE thread IS NOT NULL;
    CREATE INDEX records_by_form ON records (space, form, position) WHERE form <> 'message';
    CREATE INDEX records_by_expiry ON records (space, expires_at) WHERE expires_at IS NOT NULL;
    CREATE TABLE citations (
        space TEXT, source_id TEXT, record_id TEXT, PRIMARY KEY (space, source_id, record_id)
    ) {clustered};
    CREATE INDEX citations_by_record ON citations (space, record_id);
    CREATE TABLE jobs (
        space TEXT, task TEXT, first_seq BIGINT, last_seq BIGINT NOT NULL, model TEXT NOT NULL, due BIGINT NOT NULL,
        holder TEXT, attempts INTEGER NOT NULL, failure TEXT, queued BIGINT NOT NULL,
        PRIMARY KEY (space, task, first_seq)
    ) {clustered};
    CREATE INDEX jobs_by_due ON jobs (task, model, due);
    CREATE TABLE vectors (
        space TEXT, passage BIGINT, stamp BIGINT NOT NULL, content {blob} NOT NULL, PRIMARY KEY (space, passage)
    );
    CREATE INDEX vectors_by_stamp ON vectors (space, stamp);
    CREATE TABLE terms (
        space TEXT, term BIGINT, stamp BIGINT NOT NULL, content {blob} NOT NULL, PRIMARY KEY (space, term)
    );
    CREATE INDEX terms_by_stamp ON terms (space, stamp);
    CREATE TABLE marks (space TEXT, name TEXT, value {blob} NOT NULL, PRIMARY KEY (space, name));
    CREATE TABLE uses (space TEXT, id TEXT, at BIGINT NOT NULL, times BIGINT NOT NULL, PRIMARY KEY (space, id)) {clustered};
    CREATE TABLE attempts (
        space TEXT, key TEXT, request {blob} NOT NULL, at BIGINT NOT NULL, after BIGINT NOT NULL, upto BIGINT NOT NULL,
        PRIMARY KEY (space, key)
    ) {clustered};
    CREATE INDEX attempts_by_time ON attempts (space, at);
    CREATE TABLE llm_usage (
        space TEXT PRIMARY KEY, calls BIGINT NOT NULL, input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL,
        failure TEXT
    ) {clustered};
    CREATE TABLE segments (
        space TEXT, stream TEXT, after BIGINT, upto BIGINT NOT NULL, items BIGINT NOT NULL, content {blob} NOT NULL,
        PRIMARY KEY (space, stream, after)
    )
    """,
]


def check_readable(version: int) -> None:
    if version > len(MIGRATIONS):
        raise StoreError(
            f"This store has format {version}, and this version of Remanent reads up to {len(MIGRATIONS)}. "
            "Upgrade Remanent."
        )


def migrate(transaction: Transaction, version: int, **dialect: str) -> int:
    """Bring a store from `version` to the current format, and return that format's number."""
    check_readable(version)
    for step in MIGRATIONS[version:]:
        for statement in step.format(**dialect).split(";"):
            transaction.run(statement)
    return len(MIGRATIONS)
