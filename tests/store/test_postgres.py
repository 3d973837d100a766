import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from support.cluster import USER, Cluster, free_port, program
from support.samples import WordEmbedder, notes, python, said, texts

from remanent import Conflict, InvalidInput, Memory, StoreError
from remanent.store import jobs, vectors
from remanent.store.store import Store, open_database
from remanent.transfer.migration import migrate

QUERIES = ("When does my passport run out?", "deploy failures", "Where do I live?")


def fill(memory):
    memory.add(said(*notes(120), "I live in Graz"), thread="t", at="2025-01-01")
    memory.flush()


def ranking(memory):
    return [[(hit.text, hit.score) for hit in memory.recall(query, now="2025-02-01")] for query in QUERIES]


def test_both_engines_rank_alike(folder, postgres):
    with Memory(folder) as one, Memory(postgres) as other:
        fill(one)
        fill(other)
        assert ranking(one) == ranking(other)


def test_nodes_that_start_at_once_migrate_once(postgres):
    code = "import sys, remanent; remanent.Memory(sys.argv[1], background=False).remember('up')"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: python(code, postgres), range(4)))
    with Memory(postgres) as memory:
        assert len(memory.records()) == 4 and memory.verify().ok


def test_a_change_on_one_server_holds_on_the_next_request_to_another(postgres):
    with Memory(postgres) as one, Memory(postgres) as other:
        record = one.remember("the heron")
        assert texts(other.recall("heron")) == ["the heron"]
        one.forget(record.id)
        assert other.recall("heron") == []


def test_erasure_leaves_no_live_row_or_segment(postgres, cluster):
    from remanent.text.words import terms

    def rows_that_hold_it():
        needles = [b"zorblatt".hex(), terms("zorblatt")[0].id.to_bytes(8, "little", signed=True).hex()]
        sql = "SELECT count(*) FROM remanent.{} AS t WHERE t::text ~ '{}'"
        database = postgres.rpartition("/")[2]
        return {
            table
            for table in ("records", "segments", "terms", "marks", "jobs")
            if cluster.execute(sql.format(table, "|".join(needles)), database)[0][0]
        }

    with Memory(postgres) as memory:
        record = memory.remember("I collect zorblatt stamps")
        fill(memory)
        assert rows_that_hold_it() == {"records", "segments", "terms"}
        memory.forget(record.id)
        memory.flush()
        assert rows_that_hold_it() == set()


@pytest.mark.behaviour
def test_a_busy_space_does_not_starve_the_rest(location):
    embedder = WordEmbedder()
    with Memory(location, embedder=embedder, background=False) as memory:
        memory.space("busy").add(said(*(f"bulk {number}" for number in range(2000)), role="assistant"))
        memory.space("quiet").add(said("small job", role="assistant"))
        memory.space("quiet").flush()
    assert sum(text.startswith("bulk ") for text in embedder.seen[: embedder.seen.index("small job")]) <= 2 * jobs.BATCH


def test_a_job_that_one_worker_is_taking_is_skipped_by_another(postgres):
    with Memory(postgres, background=False) as memory:
        memory.add(said("one", role="assistant"))
        database = memory._scope.engine.database
        with (
            database.write("default", alone=False) as first,
            database.write("default", alone=False, patient=False) as second,
        ):
            job = jobs.soonest(first, [jobs.Need(jobs.EMBED, "minilm")])
            assert len(jobs.lease(first, job, "first")) == 1 and jobs.lease(second, job, "second") == []


def test_a_job_that_loses_its_connection_is_done_again_at_once(postgres, monkeypatch):
    put = vectors.put

    def cut_off(transaction, *_):
        monkeypatch.setattr(vectors, "put", put)
        transaction.run("SELECT pg_terminate_backend(pg_backend_pid())")

    monkeypatch.setattr(vectors, "put", cut_off)
    with Memory(postgres, background=False) as memory:
        memory.add(said("one", role="assistant"))
        assert memory.flush().pending == 0 and vectors.put is put


def test_replicas_serve_reads_that_see_every_write_and_take_over():
    with Cluster.running() as primary, Cluster.running(following=primary) as replica:
        both = f"postgresql://postgres@127.0.0.1:{primary.port},127.0.0.1:{replica.port}/postgres"
        with Memory(f"{both}?replica=127.0.0.1:{replica.port}") as memory:
            database = memory._scope.engine.database

            def reads_from_the_replica():
                with database.read() as transaction:
                    return transaction.run("SELECT pg_is_in_recovery()")[0][0]

            replica.execute("SELECT pg_wal_replay_pause()")
            assert memory.get(memory.remember("while it lags").id) and not reads_from_the_replica()
            replica.execute("SELECT pg_wal_replay_resume()")
            primary.control("restart", "-m", "fast")
            memory.remember("after a restart")
            memory.flush()
            assert any(reads_from_the_replica() or time.sleep(0.1) for _ in range(300))
            primary.control("stop", "-m", "fast")
            replica.control("promote")
            memory.remember("after a failover")
            assert len(memory.recall("after")) == 3 and memory.verify().ok


def test_behind_a_transaction_pooler(cluster, postgres):
    port, name = free_port(), postgres.rpartition("/")[2]
    settings = cluster.folder / f"{name}.ini"
    settings.write_text(
        f"[databases]\n{name} = host=127.0.0.1 port={cluster.port} user=postgres\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
    )
    with subprocess.Popen([program("pgbouncer"), "-q", settings], user=USER) as pooler:
        try:
            subprocess.run([program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port), "-t", "20"], check=False)
            time.sleep(0.5)
            with Memory(f"postgresql://postgres@127.0.0.1:{port}/{name}") as memory, ThreadPoolExecutor(6) as pool:
                fill(memory)
                assert all(
                    pool.map(
                        lambda number: memory.get(memory.remember(f"note {number}").id) and memory.recall("note"),
                        range(30),
                    )
                )
                assert memory.verify().ok
        finally:
            pooler.terminate()


def test_errors_never_show_the_password():
    with pytest.raises(StoreError, match=":9/db") as raised:
        Memory("postgresql://user:hunter2@127.0.0.1:9/db")
    assert "hunter2" not in str(raised.value)


def test_a_store_moves_there_and_back(folder, postgres, tmp_path, monkeypatch):
    def move(source, target):
        command = [sys.executable, "-m", "remanent", "migrate", source, target, "--json"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["spaces"]

    monkeypatch.setenv("REMANENT_KEY_FILE", str(tmp_path / "key"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with Memory(folder) as memory:
        fill(memory)
        memory.space("other").remember("second")
        token, expected, kept = memory.grant("app").token, (memory.records(), ranking(memory)), memory.verify()
    assert move(folder, postgres) == move(postgres, tmp_path / "back") == ["default", "other"]
    for location in (postgres, tmp_path / "back"):
        with Memory(location) as memory:
            assert (memory.acting_for(token).records(), ranking(memory)) == expected
            memory.remember("still writable")
            assert memory.verify(head=kept.head, owner=kept.owner).ok


def test_a_move_resumes_catches_up_and_overwrites_nothing(folder, postgres, monkeypatch):
    from remanent.transfer import migration

    def move():
        with closing(open_database(folder)) as source, closing(open_database(postgres)) as target:
            migrate(Store(source, None, None), target, None, lambda *_: None)

    def stop_midway(transaction, table, rows, insert=migration._insert):
        if table == "records" and rows[0][1] > 60:
            raise KeyboardInterrupt
        insert(transaction, table, rows)

    with Memory(postgres, space="theirs") as target, Memory(folder) as source:
        target.remember("the destination has a key of its own")
        fill(source)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(migration, "_STEP", 50)
            patch.setattr(migration, "_insert", stop_midway)
            move()
        move()
        source.remember("written late")
        source.flush()
        move()
        assert target.space("default").records() == source.records()
        target.space("default").remember("now it is in use")
        source.remember("and so is the source")
        with pytest.raises(Conflict):
            move()


def test_a_sql_ascii_database_and_a_hosts_extra_parameters(postgres):
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(
            f"CREATE DATABASE {connection.info.dbname}_ascii ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0"
        )
    url = f"{postgres}_ascii?pgbouncer=true&schema=public&connection_limit=1"
    with Memory(url, space="zoë") as memory:
        memory.add(said("I live in Zürich"), thread="größe")
        assert memory.verify().ok and memory.spaces() == ["zoë"] and memory.recall("Zürich")[0].thread == "größe"
    for wrong in ("schema=other", "sslmod=require"):
        with pytest.raises(InvalidInput, match=wrong.partition("=")[0]):
            Memory(f"{postgres}?{wrong}")
