import pytest
from hypothesis import given
from hypothesis import strategies as st

from remanent.journal.files.entries import Entry
from remanent.journal.selection import roles
from remanent.journal.selection.points import Point
from remanent.journal.selection.superseding import bearing_on

SAID_BY_THE_AGENT = {
    "Pending": """
        The admin export still needs the same treatment.
        I haven't wired the new flag into the Helm chart.
        We still have to regenerate the TypeScript client.
        TODO: handle the empty-cart case in the pricing rules.
        Next, we should add pagination to the audit endpoint.
        The next step is to backfill the slug column.
        Windows support is not implemented.
        That leaves the mobile layout and the print stylesheet.
        One loose end: the cron entry for the digest email.
        `test_merge_conflict` is still failing on Python 3.9.
        I'll pick up the retry metrics tomorrow.
        I left the SSO callback for later.
        You'll need to set SENTRY_DSN in production.
        The docs for the webhook have not been updated.
        I didn't get to the rate limiter.
        I did not update the OpenAPI spec.
        The old bucket should be deleted once the cutover is confirmed.
        Next session: profile the thumbnail worker.
        Still open is the question of who owns the DNS zone.
        The Kotlin bindings remain to be ported.
        We're waiting on legal to approve the consent text.
        The cache invalidation is only half done.
        Someone has to renew the wildcard certificate.
        It would be worth adding a regression test for the overflow later.
        There are two endpoints that are not implemented yet.
        The only task that is still open is the Safari layout.
        No TODOs remain in the parser, but the formatter still needs the same change.
    """,
    "Decided": """
        We'll use SQLite for the job queue because it needs no server.
        I chose polling over webhooks since the vendor has no retry.
        Decision: amounts are stored as integer cents.
        I'm sticking with argparse rather than adding click.
        We agreed to keep the v1 endpoint until June.
        Going with Redis streams, as Kafka is too heavy for this volume.
        I picked zstd over gzip for the archive format.
        Let's keep the monorepo and skip the submodule idea.
    """,
    "Encountered": """
        I tried pinning urllib3, but the handshake error is the same.
        Raising the pool size made no difference.
        The crash happens because the config is read before the env file loads.
        It turns out the proxy strips the Authorization header.
        Adding a mutex around the writer deadlocked the flush thread.
        The build fails when the path contains a space.
        The token is passed as a query parameter, which the CDN drops.
        The rows were deleted by the nightly cleanup job, which explains the gaps.
        Upgrading to Node 22 did not fix the segfault.
    """,
    "Done": """
        Fixed the remaining lint errors in the parser package.
        I've removed the TODO comments from the scheduler.
        The uploader now retries on 503 with backoff.
        Pagination is implemented for the orders endpoint.
        All 140 integration tests pass.
        The pending invoices filter is done.
        I went ahead and added the missing index on events.created_at.
        Dark mode no longer flashes on first paint.
        Bumped esbuild to 0.25 and regenerated the lockfile.
        The follow-up migration has been applied to staging.
        Handled the empty-cart case in the pricing rules.
        That takes care of the last TODO in the exporter.
    """,
    None: """
        Let me check the logs first.
        Now I'll run the tests again.
        Want me to open a pull request?
        Let me know if you need anything else.
        Nothing else is left to do.
        You're absolutely right!
    """,
}
SAID_BY_THE_USER = {
    "Pending": """
        we still need to migrate the avatars bucket
        Don't forget the changelog entry for the breaking change.
        let's do the Safari fix next week
        I'll get the API quota raised on Monday.
        The dashboard alerts can wait until after launch.
    """,
    "Decided": """
        Never log request bodies, they contain card data.
        let's go with Postgres advisory locks
        I don't want any new dependencies for this.
        We should stick to REST, the partners can't do gRPC.
        Use UTC everywhere in the database.
    """,
    "Encountered": """
        The nightly export has been producing empty files since Tuesday.
        uploads over 2 GB fail with a 413
        I tried clearing the CDN cache and it didn't help
    """,
}


def points(message, speaker):
    return [point for point in roles.points_of(roles.judge(message, speaker), speaker) if point.weight]


def cases(speaker, table):
    return [(speaker, line.strip(), section) for section, lines in table.items() for line in lines.strip().splitlines()]


def test_most_sentences_go_under_their_sections():
    labelled = cases("assistant", SAID_BY_THE_AGENT) + cases("user", SAID_BY_THE_USER)
    wrong = [
        (sentence, [point.role for point in points(sentence, speaker)])
        for speaker, sentence, section in labelled
        if [point.section for point in points(sentence, speaker)] != [section] * bool(section)
    ]
    assert len(wrong) <= 0.12 * len(labelled), wrong


@pytest.mark.parametrize(
    ("sentence", "left"),
    [
        ("Done:\n- retry logic for uploads\n\nNot yet done:\n- metrics for uploads", ["metrics"]),
        ("- [x] retry logic for uploads\n- [ ] metrics for uploads", ["metrics"]),
        ("**Next steps**\n\nNone, this is complete.", []),
        ("```\n# TODO: we still need to delete this\n```", []),
    ],
)
def test_each_open_item_gets_a_line_of_its_own(sentence, left):
    pending = [point.text for point in points(sentence, "assistant") if point.section == "Pending"]
    assert len(pending) == len(left)
    assert all(word in text.lower() for word, text in zip(left, pending, strict=True))


CLOSINGS = [
    ("The admin export still needs pagination.", "Added pagination to the admin export.", True),
    ("Write tests for the retry logic", "Added three specs covering the retry logic.", True),
    (
        "I haven't updated the README yet.",
        "The README now describes the new flags and their defaults in a table.",
        True,
    ),
    ("Remove the legacy_auth flag once rollout ends", "Deleted the `legacy_auth` flag.", True),
    ("Handle the empty-cart case in pricing.py", "Empty carts are now handled in `src/pricing.py`.", True),
    ("The next step is to backfill the slug column.", "Backfilled slugs for all 40k rows.", True),
    ("Add a regression test for the overflow", "Added the overflow test.", True),
    ("Fix the memory leak in the worker", "Fixed the worker's memory leak and added a test for it.", True),
    ("Add rate limiting to the login endpoint", "Added rate limiting to the signup endpoint.", False),
    ("Write tests for the retry logic", "Implemented the retry logic.", False),
    ("Deploy the billing fix to production", "Deployed the billing fix to staging.", False),
    ("Migrate the orders table", "Migrated the users table.", False),
    ("Update the invoice export and the iCal feed", "Updated the invoice export.", False),
    ("Add caching to the search endpoint", "Fixed a typo in the search endpoint.", False),
    ("Port the Kotlin bindings", "Added a Kotlin example to the docs.", False),
]


def test_only_the_same_work_closes_an_item():
    """The model may miss one, which leaves an item open."""
    outcomes = [
        (closes, bool(bearing_on(Point(evidence, "done", "assistant"), [Entry("Pending", item, "2026-03-06")])[0]))
        for item, evidence, closes in CLOSINGS
    ]
    assert outcomes.count((False, True)) == 0 and outcomes.count((True, False)) <= 1


@pytest.mark.parametrize(
    ("speaker", "sentence"),
    [
        ("assistant", "No TODOs remain in `api/queue.py`."),
        ("assistant", "There are no blockers on the billing side."),
        ("assistant", "None of the review comments are outstanding."),
        ("assistant", "Orders that are still pending are migrated automatically."),
        ("assistant", "Uploads which are incomplete get purged after a day."),
        ("assistant", "The widget shows the tasks that are not done yet."),
        ("user", "Explain how the TODO list widget works"),
        ("user", "describe what the follow-up mailer sends"),
        ("user", "The todo app crashes on launch"),
    ],
)
def test_words_for_what_is_left_may_speak_of_no_work(speaker, sentence):
    assert "Pending" not in {point.section for point in points(sentence, speaker)}


@given(st.text("ab -*#|:`.\n[]x?1", max_size=80), st.sampled_from(["user", "assistant"]))
def test_any_markdown_can_be_read(message, speaker):
    assert all("\n" not in point.text for point in points(message, speaker))
