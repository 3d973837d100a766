"""WhatsApp's "Export chat": lines that begin with a time and a sender, in the phone's own language and clock."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from remanent.errors import InvalidInput
from remanent.security.masking import mask
from remanent.transfer.importers import notes
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Identity, Item, Skip, accounted, person, turn
from remanent.transfer.importers.json_stream import MAX_ENTRY
from remanent.transfer.importers.times import Times, hour_of

_LTR = "\u200e"
"""iOS puts this mark before whatever the app wrote itself, in any language."""
_PLAIN = dict.fromkeys([0x61C, 0x200E, 0x200F, 0xFEFF, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]) | dict.fromkeys(
    [0xA0, 0x2009, 0x202F], " "
)
_DATE = r"(?P<date>\d{1,4}[-/.年년] ?\d\d?[-/.月월] ?\d{1,4})[.日일]?"
_TIME = (
    r"(?P<before>[^\d\]]{0,16}?)(?P<hour>\d\d?)(?:[:.]| h )(?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"(?P<after>[^\d\]:–-]{0,20}?)"
)
_STAMPS = [
    re.compile(rf" *{start}{stamp}{end}")
    for stamp in (rf"{_DATE}(?=\D){_TIME}", rf"{_TIME}[,،]? {_DATE}")
    for start, end in ((r"\[", r"\](?: [-–])? "), ("", " [-–] "), ("", ": "))
]
_SENDER = re.compile(r"(?:~ ?)?([^\n]{1,80}?):(?: |$)")
_QUOTES = re.compile('["“”„«»]')
_MEDIA = re.compile(
    r"<(?=\w[^<>=/@]*[^\x21-\x7e])[^<>=/@]{4,200}>|(?:IMG|VID|PTT|AUD|STK|DOC)-\d{8}-WA\d+\S* \(.{1,40}\)"
    r"|.{1,200}\.\w{2,5} \((?:file attached|Datei angehängt|archivo adjunto|fichier joint|arquivo anexado"
    r"|file allegato|bestand bijgevoegd)\)|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
)
_NOTICE = re.compile(
    r"null|(?:This message was deleted|You deleted this message|Missed (?:group )?(?:voice|video) call"
    r"|Waiting for this message|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    r"|Se eliminó este mensaje|Eliminaste este mensaje|Ce message a été supprimé|Vous avez supprimé ce message"
    r"|Mensagem apagada|Questo messaggio è stato eliminato|Dit bericht is verwijderd)\.?"
    r"|Messages and calls are end-to-end encrypted\..*"
)
_APPENDED = re.compile(
    rf"\s?(?:{_LTR}<[^<>\n]{{4,200}}>|<[^<>\n]{{0,40}}(?:edit[aeéó]|bearbeitet|modifi|bewerkt)[^<>\n@=/]{{0,20}}>)\Z"
)
_COPY = re.compile(r" ?\(\d+\)$")


class _Message(NamedTuple):
    number: int
    stamp: re.Match[str]
    lines: list[str]
    former: Identity | None


def stamp_of(file: File, start: str) -> re.Pattern[str] | None:
    """How a chat's messages begin, if these are a chat's first lines. A diary may have times too, but no senders."""
    lines = [line for line in start.translate(_PLAIN).splitlines() if line.strip()]
    first = lines[: 1 if file.path.suffix == ".md" else 3]
    pattern = next((each for line in first for each in _STAMPS if each.match(line)), None)
    if pattern is None:
        return None
    senders = [_sender(line[stamp.end() :]) for line in lines if (stamp := pattern.match(line))]
    is_named = "whatsapp" in f"{file.folder} {file.name} {lines[0]}".lower() or file.path.name == "_chat.txt"
    is_notice = "end-to-end" in lines[0]
    return pattern if is_named or is_notice or 2 * sum(map(bool, senders)) >= len(senders) else None


def read(file: File, pattern: re.Pattern[str], times: Times, *, with_former: bool) -> Found:
    thread = _chat_name(file)
    with file.text() as stream:
        lines = notes.lines_of(stream)
        paired = _with_notes(lines, file, times) if with_former else ((line, None) for line in lines)
        for message in _messages(paired, pattern, file):
            if isinstance(message, Skip):
                yield message
                continue
            for each in accounted(_read(message, times), f"line {message.number:,}"):
                if isinstance(each, Item):
                    opening = "" if thread else f"{each.key}\n{mask(each.text[:1000])}"
                    thread = thread or f"chat-{blake2b(opening.encode(errors='replace'), digest_size=5).hexdigest()}"
                    each = each._replace(thread=thread)
                yield each


def _chat_name(file: File) -> str | None:
    """iOS calls every chat `_chat.txt`, and names only the ZIP."""
    stem = _COPY.sub("", file.name.rpartition("/")[2].rsplit(".", 1)[0])
    if not stem.lower().startswith("_chat"):
        return stem or None
    return _COPY.sub("", file.folder) if "whatsapp" in file.folder.lower() else None


def _with_notes(lines: Iterator[str], file: File, times: Times) -> Iterator[tuple[str, Identity | None]]:
    """Each line, with the note that holds it if the file is read as plain text, as earlier releases read it."""
    taken: list[str] = []
    is_done = False

    def recorded() -> Iterator[str]:
        nonlocal is_done
        for line in lines:
            taken.append(line)
            yield line
        is_done = True

    for note in notes.read(recorded(), times, notes.date_in_name(file.name, times)):
        count = len(taken) if is_done else len(taken) - 1  # a note ends when the next one's first line is read
        former = note.identity() if isinstance(note, Item) else None
        yield from ((line, former) for line in taken[:count])
        del taken[:count]
    yield from ((line, None) for line in taken)


def _messages(
    lines: Iterator[tuple[str, Identity | None]], pattern: re.Pattern[str], file: File
) -> Iterator[_Message | Skip]:
    message, size = None, 0
    for number, (line, former) in enumerate(lines, 1):
        if stamp := pattern.match(f"{_plain(line)} "):
            if message:
                yield message
            message, size = _Message(number, stamp, [line], former), 0
        elif message:
            message.lines.append(line)
            if (size := size + len(line) + 32) > MAX_ENTRY:
                raise InvalidInput(
                    f"{file.name} has a message of over {MAX_ENTRY:,} characters, at line {message.number:,}. "
                    "Take it out."
                )
        elif line.strip("\ufeff"):
            yield Skip("before the first message", f"line {number:,}")
    if message:
        yield message


def _plain(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN)


def _sender(rest: str) -> re.Match[str] | None:
    """A notice may quote a group's name with a colon in it."""
    sender = _SENDER.match(rest)
    return sender if sender and len(_QUOTES.findall(sender[1])) % 2 == 0 else None


def _read(message: _Message, times: Times) -> Found:
    stamp, first = message.stamp, message.lines[0]
    try:
        at = _time(stamp, times, f"line {message.number:,}")
    except ValueError:
        yield Skip("unreadable date", f"line {message.number:,}: {stamp[0].strip(' []-:')!r}")
        return
    if not (sender := _sender(stamp.string[stamp.end() :])):
        yield Skip("system message")
        return
    # By counting colons, since the line itself still has the marks that tell the app's words from the sender's.
    said = first.split(":", stamp[0].count(":") + sender[0].count(":"))[-1].lstrip()
    is_ios, has_media = "[" in stamp[0], first.lstrip("\ufeff").startswith(_LTR)
    if is_ios and said.startswith(_LTR) and not said[1:].startswith(("@", "\u2068")):
        yield Skip("media" if has_media or _MEDIA.fullmatch(_plain(said)) else "system message")
        return
    text = "\n".join([said, *message.lines[1:]]).strip()
    if is_ios and has_media and _LTR in text:
        text = text.rpartition(_LTR)[0]  # a caption, and then a stand-in for its picture
    text = _plain(_APPENDED.sub("", text) if text.endswith(">") else text).strip()
    head, _, caption = text.partition("\n")
    if _MEDIA.fullmatch(head) and not (text := caption.strip()):
        yield Skip("media")
    elif _NOTICE.fullmatch(text):
        yield Skip("system message")
    else:
        name = person(sender[1])
        speaker = "assistant" if name == "Meta AI" else name
        yield turn(text, speaker, None, at, key=f"whatsapp\n{name}\n{at[:16]}", former=message.former, is_apart=True)


def _time(stamp: re.Match[str], times: Times, where: str) -> str:
    hour = hour_of(int(stamp["hour"]), stamp["before"] + stamp["after"])
    minute, second = int(stamp["minute"]), int(stamp["second"] or 0)
    if max(minute, second) > 59:
        raise ValueError(stamp[0])
    return f"{times.read_next_day(stamp['date'], where)}T{hour:02}:{minute:02}:{second:02}"
