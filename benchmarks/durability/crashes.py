"""Kill things under load, and count what was lost.

python -m benchmarks durability crashes writers     # 8 processes on one folder, and 50 kills
python -m benchmarks durability crashes cluster     # 2 servers, 2 workers, a primary and a synchronous replica
"""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from support.cluster import Cluster, free_port

from benchmarks.common.timing import figure
from remanent import Memory, StoreBusy

WRITER = """
import itertools, sys, remanent
memory = remanent.Memory(sys.argv[1])
for number in itertools.count():
    text = f"entry {sys.argv[2]} {number}"
    memory.add(text)
    print(text, flush=True)
"""


def tally(memory, acknowledged):
    stored = Counter(record.text for record in memory.records())
    figure("acknowledged writes", f"{len(acknowledged):,}")
    figure("lost", len(set(acknowledged) - stored.keys()), "0")
    figure("doubled", sum(count > 1 for count in stored.values()), "0")
    figure("verify", memory.verify().ok, "True")


def writers():
    def run_and_kill(number):
        command = [sys.executable, "-c", WRITER, folder, str(number)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as writer:
            time.sleep(random.Random(number).uniform(0.1, 3))
            writer.kill()
            return writer.stdout.read().split("\n")[:-1], writer.stderr.read()

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(8) as pool:
        results = list(pool.map(run_and_kill, range(50)))
        figure("errors", sum(bool(errors) for _, errors in results), "0")
        with Memory(folder, background=False) as memory:
            tally(memory, [text for texts, _ in results for text in texts])


def cluster():
    with ExitStack() as stack:
        os.environ["REMANENT_KEY"] = os.urandom(32).hex()
        primary = stack.enter_context(Cluster.running(durable=True))
        replica = stack.enter_context(Cluster.running(following=primary, durable=True))
        primary.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.control("reload")
        url = f"postgresql://postgres@127.0.0.1:{primary.port},127.0.0.1:{replica.port}/postgres"
        memory = stack.enter_context(Memory(url, background=False))
        token, ports = memory.grant("load", access=["read", "write"]).token, [free_port(), free_port()]
        commands = [["serve", "--no-worker", "--port", str(port)] for port in ports] + [["worker"]] * 2
        nodes = [start(url, command) for command in commands]
        stack.callback(lambda: [(node.terminate(), node.wait()) for node in nodes])
        acknowledged, refused, done = [], [], threading.Event()

        def load(client):
            with Memory(f"http://127.0.0.1:{ports[client % 2]}", token=token) as remote:
                for number in itertools.takewhile(lambda _: not done.wait(0.05), itertools.count()):
                    try:
                        acknowledged.append(remote.add(f"entry {client} {number}")[0].text)
                    except StoreBusy as error:
                        refused.append(error)

        with ThreadPoolExecutor(6) as pool:
            clients = [pool.submit(load, client) for client in range(6)]
            for number, command in enumerate(commands):
                time.sleep(6)
                nodes[number].kill(), nodes[number].wait()
                nodes[number] = start(url, command)
            time.sleep(6)
            primary.control("restart", "-m", "immediate")
            time.sleep(6)
            primary.control("stop", "-m", "immediate")
            replica.control("promote")
            before = len(acknowledged)
            time.sleep(8)
            done.set()
            [client.result() for client in clients]
        figure("writes after the failover / refused in all", f"{len(acknowledged) - before} / {len(refused)}")
        give_up_at = time.monotonic() + 120
        while memory.status().pending and time.monotonic() < give_up_at:
            time.sleep(0.5)
        figure("jobs left", memory.status().pending, "0")
        tally(memory, acknowledged)


def start(url, command):
    return subprocess.Popen(
        [sys.executable, "-m", "remanent", *command, "--store", url],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


if __name__ == "__main__":
    {"writers": writers, "cluster": cluster}[sys.argv[1]]()
