"""Import a large export, and hostile files: peak memory, and time beside the least that the job could take.

python -m benchmarks speed importing [--megabytes 500] [--format chatgpt|csv] [--background]
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from datetime import datetime
from itertools import count
from pathlib import Path

from benchmarks.common.timing import ratio, seconds
from remanent import InvalidInput, Memory

COLLECTIONS = json.loads((Path(__file__).parents[1] / "data/notes.json").read_bytes())
NOTES = [note for collection in COLLECTIONS for note in collection["notes"]]
IMPORT = """
import sys, remanent
with remanent.Memory(sys.argv[1], background=sys.argv[3] == "True") as memory:
    print(memory.import_from(sys.argv[2]))
"""


def conversation(number, chance, notes_a_reply=20):
    nodes, parent = {}, None
    for step in range(chance.randint(2, 40)):
        id, role = f"{chance.getrandbits(128):032x}", ("user", "assistant")[step % 2]
        text = " ".join(chance.choices(NOTES, k=2 if role == "user" else notes_a_reply)) + " 🙂"
        message = {
            "id": id,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": 1_700_000_000.5 + number * 600 + step,
            "content": {"content_type": "text", "parts": [text]},
            "recipient": "all",
            "metadata": {},
        }
        nodes[id], parent = {"id": id, "parent": parent, "message": message}, id
    return {"conversation_id": f"c{number}", "title": f"Chat {number}", "current_node": parent, "mapping": nodes}


def write_chatgpt(path, size):
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in count():
            file.write(("," if number else "[") + json.dumps(conversation(number, chance), ensure_ascii=False))
            if file.tell() > size:
                break
        file.write("]")


def write_csv(path, size):
    chance = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["timestamp", "speaker", "text"])
        for number in count():
            table.writerow([1_700_000_000 + number, chance.choice("AB"), " ".join(chance.choices(NOTES, k=3))])
            if number % 1000 == 0 and file.tell() > size:
                break


def large(folder, format, megabytes, background):
    path = folder / "export"
    {"chatgpt": write_chatgpt, "csv": write_csv}[format](path, megabytes * 10**6)
    for run in ("first", "second"):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-c", IMPORT, folder / "store", path, str(background)], check=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = used.ru_maxrss / (10**6 if sys.platform == "darwin" else 1000)
        seconds = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
        print(f"{run} run of {megabytes} MB: {seconds:.0f} s of CPU, peak {peak:.0f} MB (target: 500 MB for 500 MB)")


def against_add(folder):
    """100,000 messages, each way until a search by words has found one."""
    chance, chats = random.Random(0), []
    while sum(len(each["mapping"]) for each in chats) < 100_000:
        chats.append(conversation(len(chats), chance, notes_a_reply=3))
    (path := folder / "chats.json").write_text(json.dumps(chats))
    threads = [
        [
            {
                "role": said["author"]["role"],
                "content": said["content"]["parts"][0],
                "id": id,
                "at": datetime.fromtimestamp(said["create_time"]),
            }
            for id, said in ((id, node["message"]) for id, node in each["mapping"].items())
        ]
        for each in chats
    ]

    def add(memory):
        for number, messages in enumerate(threads):
            memory.add(messages, thread=str(number))

    def until_findable(name, load):
        with Memory(folder / name, background=False) as memory:
            return seconds(lambda: (load(memory), memory.recall(NOTES[0], effort="fast")[0]))

    imported = until_findable("imported", lambda memory: memory.import_from(path))
    ratio("Import of 100,000 messages / add", imported, until_findable("added", add), "≤ 1.5", "s")


def hostile(folder):
    with (
        zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("conversations.json", "w") as member,
    ):
        for _ in range(500):
            member.write(b" " * 10**6)
    (folder / "deep.json").write_text("[" * 10**7)
    (folder / "wide.json").write_text('[{"mapping": [' + "{}," * 10**7)
    write_chatgpt(folder / "cut.json", 50 * 10**6)
    with (folder / "cut.json").open("r+b") as file:
        file.truncate(49 * 10**6)
    with Memory(folder / "sound", background=False) as memory:
        for name in ("bomb.zip", "deep.json", "wide.json", "cut.json"):
            start = time.process_time()
            try:
                memory.import_from(folder / name)
                raise SystemExit(f"{name} was not refused")
            except InvalidInput as error:
                print(f"{time.process_time() - start:.2f} s: {error}")
        print(f"records stored: {memory.status().records} (target: 0)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--format", choices=("chatgpt", "csv"), default="chatgpt")
    parser.add_argument("--background", action="store_true", help="Embed and index meanwhile, as the library does")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.megabytes:
            large(Path(scratch), options.format, options.megabytes, options.background)
        against_add(Path(scratch))
        hostile(Path(scratch))
