"""The stored format. Append a step to change it; never edit a released one."""

from remanent.errors import StoreError
from remanent.store.database import Transaction

# Each engine fills in {blob}, {text}, and {clustered} for tables of small rows that are best kept in key order.
MIGRATIONS: list[str] = [
    """
    CREATE TABLE settings (name {text} PRIMARY KEY, value {blob} NOT NULL);
    CREATE TABLE spaces (
        space {text} PRIMARY KEY, owner {blob} NOT NULL, salt {blob} NOT NULL, head BIGINT NOT NULL,
        link {blob} NOT NULL, stamp BIGINT NOT NULL, epoch BIGINT NOT NULL, erased BIGINT NOT NULL,
        embedder {text} NOT NULL, evicts INTEGER NOT NULL, founder {blob} NOT NULL, records BIGINT NOT NULL,
        wrapped_key {blob} NOT NULL
    ) {clustered};
    CREATE TABLE log (
        space {text}, seq BIGINT, previous {blob} NOT NULL, operation {text} NOT NULL, record_id {text} NOT NULL,
        replaces BIGINT NOT NULL, digest {blob} NOT NULL, author {text} NOT NULL, at BIGINT NOT NULL,
        signature {blob} NOT NULL, PRIMARY KEY (space, seq)
    ) {clustered};
    CREATE INDEX log_by_record ON log (space, record_id);
    CREATE TABLE records (
        space {text}, seq BIGINT, position BIGINT NOT NULL, latest INTEGER NOT NULL, id {text} NOT NULL,
        kind {text} NOT NULL, form {text} NOT NULL, thread BIGINT, expires_at BIGINT,
        salt {blob} NOT NULL, body {blob} NOT NULL, PRIMARY KEY (space, seq)
    );
    CREATE INDEX records_by_id ON records (space, id);
    CREATE INDEX records_in_order ON records (space, position) WHERE latest = 1;
    CREATE INDEX records_by_thread ON records (space, thread, position) WHERE thread IS NOT NULL;
    CREATE INDEX records_by_form ON records (space, form, position) WHERE form <> 'message';
    CREATE INDEX records_by_expiry ON records (space, expires_at) WHERE expires_at IS NOT NULL;
    CREATE TABLE citations (
        space {text}, source_id {text}, record_id {text}, PRIMARY KEY (space, source_id, record_id)
    ) {clustered};
    CREATE INDEX citations_by_record ON citations (space, record_id);
    CREATE TABLE jobs (
        space {text}, task {text}, first_seq BIGINT, last_seq BIGINT NOT NULL, model {text} NOT NULL,
        due BIGINT NOT NULL, holder {text}, attempts INTEGER NOT NULL, failure {text}, queued BIGINT NOT NULL,
        PRIMARY KEY (space, task, first_seq)
    ) {clustered};
    CREATE INDEX jobs_by_due ON jobs (task, model, due);
    CREATE TABLE vectors (
        space {text}, passage BIGINT, stamp BIGINT NOT NULL, content {blob} NOT NULL, PRIMARY KEY (space, passage)
    );
    CREATE INDEX vectors_by_stamp ON vectors (space, stamp);
    CREATE TABLE terms (
        space {text}, term BIGINT, stamp BIGINT NOT NULL, content {blob} NOT NULL, PRIMARY KEY (space, term)
    );
    CREATE INDEX terms_by_stamp ON terms (space, stamp);
    CREATE TABLE marks (space {text}, name {text}, value {blob} NOT NULL, PRIMARY KEY (space, name));
    CREATE TABLE uses (space {text}, id {text}, at BIGINT NOT NULL, times BIGINT NOT NULL, PRIMARY KEY (space, id))
        {clustered};
    CREATE TABLE attempts (
        space {text}, key {text}, request {blob} NOT NULL, at BIGINT NOT NULL, after BIGINT NOT NULL,
        upto BIGINT NOT NULL, PRIMARY KEY (space, key)
    ) {clustered};
    CREATE INDEX attempts_by_time ON attempts (space, at);
    CREATE TABLE llm_usage (
        space {text} PRIMARY KEY, calls BIGINT NOT NULL, input_tokens BIGINT NOT NULL, output_tokens BIGINT NOT NULL,
        failure {text}
    ) {clustered};
    CREATE TABLE segments (
        space {text}, stream {text}, after BIGINT, upto BIGINT NOT NULL, items BIGINT NOT NULL, content {blob} NOT NULL,
        PRIMARY KEY (space, stream, after)
    )
    """,
    # Format 2: facts are the speaker's own words. Those of format 1 are learned again, 128 log entries to a job.
    """
    DELETE FROM jobs WHERE task = 'learn';
    INSERT INTO jobs
    SELECT log.space, 'learn', seq, CASE WHEN seq + 127 < head THEN seq + 127 ELSE head END, '', 0, NULL, 0, NULL, 0
    FROM log JOIN spaces ON spaces.space = log.space WHERE (seq - 1) / 128 * 128 = seq - 1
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
