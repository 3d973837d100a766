"""Take out of a model's reply the markers that its app draws as citations."""

import re

from remanent.transfer.importers.items import Item

_MARKERS = re.compile(
    r"( ?)(?:(?:&#8203;|\u200b)?(?:``)?【(?:\d[\d:]{0,20}†|oaicite:)[^【】\n]{0,500}】(?:``)?(?:&#8203;|\u200b)?"
    r"|:contentReference\[oaicite:\d+\]\{index=\d+\}"
    r"|(?:\\ue202|\ue202|\b(?:file)?cite)(?:turn\d+[a-z]+\d+)+"
    r"|[\ue200-\ue206])+(?=(\w?))"
)
_ANY_SIGN = re.compile(r"[【\ue200-\ue206]|oaicite|\\ue202|citeturn")
_ENCLOSED = re.compile("\ue200([^\ue200\ue201]*)\ue201")
_ENTITY = re.compile(r'entity\ue202\["[^"]*", ?"([^"]*)"')


def without_widgets(text: str) -> str:
    """Private-use characters enclose what ChatGPT draws as a citation, or as a linked name."""
    return _ENCLOSED.sub(lambda cited: named[1] if (named := _ENTITY.match(cited[1])) else "", text)


def without_markers(item: Item) -> Item:
    if item.speaker != "assistant" or not _ANY_SIGN.search(item.text):
        return item
    return item.reworded(_MARKERS.sub(lambda found: found[1] if found[2] else "", without_widgets(item.text)))
