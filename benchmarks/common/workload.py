"""What `interfaces.py` times: the contents of a space, and a call of every operation."""

import ast
import functools
import itertools
import sysconfig
from pathlib import Path

from remanent.working.values import Address, Put

DISTINCT = 2000
OTHER_SCRIPTS = [
    "周五去图书馆还书，然后买菜",
    "明日は歯医者に行きます",
    "Завтра встреча с командой в десять",
    "Am Montag ziehe ich nach Köln um",
    "I collect stamps from Peru",
]
QUERIES = [
    "How do I parse a date?",
    "socket timeout",
    "还书",
    "What closes the file?",
    "встреча",
    "thread safety of the queue",
    "decode bytes",
]
FACTS = [
    "{name} lives in {other}",
    "The timeout of {name} is {number} seconds",
    "My colleague {name} plays the {thing}",
    "I bought a {thing} from {name}",
    "{name} works at {other}",
]
THINGS = ["cello", "banjo", "flute", "harp", "oboe", "tuba", "viola"]


def query(number):
    return QUERIES[number % len(QUERIES)]


def name(number):
    return "".join("bdfgklmnrt"[int(digit)] + "aeiou"[int(digit) % 5] for digit in f"{number:03}").title()


def fact(number):
    return FACTS[number % 5].format(name=name(number), other=name(number // 7), number=number, thing=THINGS[number % 7])


def texts():
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    functions = (
        node
        for file in files
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node)
    )
    for number, node in enumerate(itertools.islice(functions, DISTINCT)):
        yield [
            ast.get_docstring(node),
            ast.unparse(node),
            f"{OTHER_SCRIPTS[number % 5]} {number}",
            ast.get_docstring(node),
        ][number % 4][:780]


def turns(contents):
    return [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(contents)]


def furnish(memory, count):
    """Add this many facts, messages of one thread, stored items and checkpoints."""
    for number in range(count):
        memory.remember(fact(number))
    memory._transport.add_to_thread("long", turns(f"Step {number}: {query(number)}" for number in range(count)))
    store_state(memory, count)
    memory.set_instructions("Answer briefly.")
    memory.flush()


def store_state(memory, count):
    for form in ("item", "checkpoint"):
        memory._transport.put_entries(
            form,
            [
                Put(("kept", str(number % 10)), str(number), query(number) if form == "item" else "", bytes(1000))
                for number in range(count)
            ],
        )


def arguments(memory):
    """For each operation, what makes the arguments of a call from a number never used before. That is not timed."""

    def spare(number):
        return {"id": memory.add([{"role": "assistant", "content": f"Spare remark {number}"}])[0].id}

    def thread(number):
        memory._transport.add_to_thread(str(number), turns(f"Remark {each}" for each in range(20)))
        return {"thread": str(number)}

    def item(number):
        memory._transport.put_entries("item", [Put(("brief",), str(number), query(number), ttl=3600)])
        return {"form": "item", "addresses": [Address(("brief",), str(number))]}

    def proposal(number):
        return {"id": memory.revise_instructions(f"Greet {name(number)} by name.", origin="assistant").id}

    @functools.cache
    def evictable():
        return sum(len(memory.records(form=form)) for form in ("message", "note", "task", "plan"))

    def overfill(number):
        memory.set_eviction(max_records=evictable())
        spare(number)

    def after(step, given):
        return lambda number: (step(number), given)[1]

    def nothing(_):
        return {}

    return {
        "recall": lambda n: {"query": query(n)},
        "context": lambda n: {"query": query(n)},
        "ask": lambda n: {"question": query(n)},
        "facts": lambda _: {"limit": 20},
        "records": lambda _: {"limit": 20},
        **dict.fromkeys(("entities", "reflections", "status", "verify", "spaces", "rights", "instructions"), nothing),
        "threads": lambda _: {"limit": 20},
        "browse": lambda n: {"start": n % 1000, "limit": 20},
        "pins": nothing,
        "trace": lambda _: {"ids": [fact.id for fact in memory.facts(limit=20)]},
        "read_thread": lambda _: {"thread": "long", "limit": 20},
        "read_window": lambda _: {"thread": "long", "budget": 500},
        "read_entries": lambda n: {"form": "checkpoint", "path": ["kept", str(n % 10)], "limit": 5},
        "search_items": lambda n: {"path": ["kept"], "query": query(n)},
        "list_folders": lambda _: {"form": "item"},
        "forget_matching": lambda n: {"query": query(n)},
        "add": lambda n: {"messages": turns([f"Please look at ticket {n}"])},
        "remember": lambda n: {"text": f"The timeout of job J{n} is {n} seconds"},
        "import_batch": lambda n: {"items": [{"text": f"Imported line {n} {each}"} for each in range(20)]},
        "analyze": lambda n: {"text": f"I adopted a cat called {name(n)}."},
        **dict.fromkeys(("get", "history", "wait"), spare),
        "withdraw": lambda n: {"id": memory.analyze(f"I adopted a dog called {name(n)}.")[0].id},
        "pin": lambda n: spare(n) | {"pinned": False},
        "update": lambda n: spare(n) | {"text": f"Corrected {n}"},
        "flush": after(spare, {}),
        "reflect": nothing,
        "plan": lambda n: {"goal": query(n)},
        "record_task": lambda n: {"task": query(n), "steps": ["Read the docs", f"Try it {n} times"]},
        "examples": lambda n: {"task": query(n)},
        "set_instructions": lambda n: {"text": f"Answer in {n} words."},
        "revise_instructions": lambda n: {"feedback": f"Sign as {name(n)}."},
        "rollback_instructions": nothing,
        "held": after(proposal, {}),
        "approve": proposal,
        "configure": lambda n: {"reflect_after": 15 + n % 2},
        "add_to_thread": lambda n: {"thread": "long", "messages": turns([f"Go on to {n}"])},
        "add_turn": lambda n: {
            "thread": "long",
            "sent": [*memory._transport.read_thread("long", limit=20).messages, *turns([f"And {n}?"])],
            "replies": [{"role": "assistant", "content": f"Yes, {n}."}],
        },
        "compact_thread": after(
            lambda n: memory._transport.add_to_thread(
                "long", turns(f"Stop {n} is {each} km away." for each in range(50))
            ),
            {"thread": "long", "budget": 500},
        ),
        "fork_thread": lambda n: thread(n) | {"to": f"fork {n}"},
        "put_entries": lambda n: {"form": "item", "puts": [Put(("brief",), str(n), query(n))]},
        "renew_entries": item,
        "grant": lambda n: {"name": name(n)},
        "grants": nothing,
        "revoke": lambda n: {"name": memory.grant(name(n)).name},
        "erase_entries": item,
        "erase_from_thread": thread,
        "forget": spare,
        "set_eviction": lambda _: {"max_records": evictable() - 10, "dry_run": True},
        "evict": after(overfill, {}),
    }
