"""What was said in a Claude Code or a Codex session."""

from remanent.transcripts.reader import Reader
from remanent.transfer.importers.files import File
from remanent.transfer.importers.items import Found, Skip, turn


def read(file: File) -> Found:
    with file.binary() as stream:
        reader = Reader(stream, session=file.path.stem)
        for said in reader:
            if said.role == "tool" or not said.text:
                yield Skip("tool call or result")
            else:
                at = said.at.isoformat() if said.at else None
                yield turn(said.text, said.role, said.session, at, id=said.id)
        yield from [Skip("damaged line")] * reader.damaged
        if stream.tell() > reader.offset:  # the agent may be writing it now
            yield Skip("unfinished last line")
