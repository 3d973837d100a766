"""What is taken out of text before it reaches a journal, a spool, a log or a model."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from remanent.transcripts.turns import Turn

_HOMES = r"(?:(?<![\w.~-])(?:/(?:home|Users)/[\w.@-]*\w|/root(?=/))|\b[A-Za-z]:[\\/]+Users[\\/]+[\w.@-]*\w)"


def private(text: str, root: Path | None = None) -> str:
    """Without secrets or home folders, and with the project's paths made relative."""
    from remanent.security.masking import mask  # slow to import, and most briefings have no need of it

    text = mask(text.encode(errors="replace").decode().replace("\0", ""))
    if "/" not in text and "\\" not in text:
        return text
    home = os.path.expanduser("~")  # noqa: PTH111 - Path.home raises if there is none
    for folder, inside, itself in ((str(root or ""), "", "."), (home, "~/", "~")):
        if len(folder) > 1 and folder in text:
            path = rf"(?<![\w.~-]){re.escape(folder)}"
            text = re.sub(rf"{path}(?![\w-])", itself, re.sub(rf"{path}[\\/]", inside, text))
    return re.sub(_HOMES, "~", text)


class ReplyMasker:
    """Masks the user's bare reply to a request for a secret, which `private` can't tell from one turn."""

    def __init__(self, asked: str | None = None) -> None:
        self.asked = asked
        """The kind of secret that the agent's last turn asked for."""

    def masked(self, turns: Iterable[Turn]) -> Iterator[Turn]:
        from remanent.security.masking import asked_for, masked_replies

        for turn in turns:
            if turn.role == "assistant" and turn.text:
                self.asked = asked_for(turn.text)
            elif turn.role == "user" and turn.text and self.asked:
                turn, self.asked = turn._replace(text=masked_replies(turn.text).get(self.asked, turn.text)), None
            yield turn
