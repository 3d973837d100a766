"""Running totals of what each space has asked of a language model."""

from remanent.store.database import Transaction


def add(transaction: Transaction, space: str, input_tokens: int, output_tokens: int, failure: str | None) -> None:
    transaction.run(
        "INSERT INTO llm_usage VALUES (?, ?, ?, ?, ?) ON CONFLICT (space) DO UPDATE SET "
        "calls = llm_usage.calls + excluded.calls, input_tokens = llm_usage.input_tokens + excluded.input_tokens, "
        "output_tokens = llm_usage.output_tokens + excluded.output_tokens, failure = excluded.failure",
        *(space, int(failure is None), input_tokens, output_tokens, failure),
    )


def drop_failure(transaction: Transaction, space: str) -> None:
    transaction.run("UPDATE llm_usage SET failure = NULL WHERE space = ?", space)


def totals(transaction: Transaction, space: str) -> tuple[int, int, int, str | None]:
    """Calls, tokens in, tokens out, and why the last call failed, if it did."""
    rows = transaction.run("SELECT calls, input_tokens, output_tokens, failure FROM llm_usage WHERE space = ?", space)
    return rows[0] if rows else (0, 0, 0, None)
