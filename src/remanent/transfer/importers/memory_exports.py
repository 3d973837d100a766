"""What other memory systems save, and our own plain export."""

import re
from typing import Any

from remanent.transcripts.turns import mapping, string
from remanent.transfer.importers.items import Found, Item, Skip, filled, label
from remanent.transfer.importers.times import Times

_MEM0_FIELDS = ("user_id", "agent_id", "run_id", "app_id", "categories", "updated_at")


def is_mem0(value: dict[str, Any]) -> bool:
    is_relation = value.keys() >= {"source", "relationship"} and not value.keys().isdisjoint(("target", "destination"))
    return is_relation or (value.keys() >= {"id", "memory"} and not value.keys().isdisjoint(("hash", *_MEM0_FIELDS)))


def mem0(value: dict[str, Any], times: Times) -> Found:
    if "memory" not in value:
        yield _relation(value["source"], value["relationship"], value.get("target", value.get("destination")))
        return
    id = label(value["id"])
    try:
        at = times.read(value.get("created_at") or value.get("updated_at"), f"memory {id}")
        expires_at = times.read(value.get("expiration_date"), f"memory {id}")
    except ValueError:
        yield Skip("unreadable date", f"memory {id}")
        return
    yield Item(
        string(value["memory"]),
        kind="procedural" if mapping(value.get("metadata")).get("memory_type") == "procedural_memory" else "semantic",
        at=at,
        speaker=label(value.get("actor_id") or value.get("role")),
        metadata=mapping(value.get("metadata")) | filled(**{name: value.get(name) for name in _MEM0_FIELDS}),
        expires_at=expires_at and expires_at.replace("T00:00:00", "T23:59:59"),  # it holds through that day
        id=id,
    )


def is_mcp_memory(value: dict[str, Any]) -> bool:
    return value.keys() >= {"name", "observations"} or value.keys() >= {"from", "to", "relationType"}


def mcp_memory(value: dict[str, Any], _: Times) -> Found:
    if "observations" not in value:
        yield _relation(value["from"], value["relationType"], value["to"])
        return
    name, kind, given = label(value["name"]) or "", label(value.get("entityType")), value["observations"]
    about = filled(entity=name, entity_type=kind)
    observations = [label(each) for each in (given if isinstance(given, list) else [given])]
    if kind and not observations:
        yield Item(f"{_spaced(name)}: {kind}", metadata=about)
    for observation in observations:
        yield Item(f"{_spaced(name)}: {observation}".removeprefix(": ") if observation else "", metadata=about)


def _spaced(name: object) -> str:
    return (label(name) or "").replace("_", " ")


def _relation(subject: object, relation: object, target: object) -> Item:
    verb = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _spaced(relation)).lower()
    words = _spaced(subject), verb, _spaced(target)
    return Item(" ".join(words) if all(words) else "", metadata=filled(entity=label(subject)))


def is_remanent(value: dict[str, Any]) -> bool:
    return value.keys() >= {"id", "text", "kind", "at"} and not value.keys().isdisjoint(("form", "origin"))


def remanent(value: dict[str, Any], times: Times) -> Found:
    id, form = label(value["id"]), value.get("form") or ("message" if value.get("thread") else "note")
    if value.get("sources"):
        yield Skip("derived from other records", f"record {id}")
    elif form not in ("message", "note"):
        yield Skip("working state, not a message or a note", f"record {id}")
    elif not (at := times.read_or_none(value["at"])):
        yield Skip("unreadable date", f"record {id}")
    else:
        yield Item(
            string(value["text"]),
            form,
            string(value["kind"]),
            at,
            label(value.get("speaker")),
            label(value.get("thread")),
            mapping(value.get("metadata")),
            times.read_or_none(value.get("expires_at")),
            id=id,
            exported_as=id,
        )
