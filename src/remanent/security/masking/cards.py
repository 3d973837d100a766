"""Payment card numbers, told from IBANs, rows of figures and other numbers that pass the Luhn check by chance."""

import re
from collections.abc import Iterator

from remanent.security.masking.scanning import MASKED, Span, compiled, follows, matches

_CARD = (
    r"(?<![\w+])(?<!\d\.)(?<!\w-)(?=([2-6]\d{3}(?:\d{10,15}|([ \xa0.-])(?:\d{4}\2\d{4}\2\d{4}|\d{6}\2\d{4,5})))"
    r"(?!\w|[.-]\d{4})((?:\2\d{3}\b)?))"
)
_CARD_ISSUER = (
    r"(?:4\d{3}|6011|6[25]\d\d|64[4-9]\d|35[2-8]\d)\d{12}(?:\d{3})?"  # Visa, Discover, UnionPay, JCB
    r"|(?:5[1-5]\d\d|220[0-4]|22[2-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"  # Mastercard, Mir
    r"|3[47]\d{13}|(?:30[0-5]|3[68]\d)\d{11}"  # American Express, Diners
)
# One number in ten passes the Luhn check, so a label that says otherwise wins.
_NOT_A_CARD_LABEL = (
    r"(?i)(?:(?<![a-z])(?:order|invoice|tracking|isbn|imei|serial|phone|ticket|timestamp|id|seed)"
    r"""(?:[ _-]?(?:number|no|id))?(?: is| was)?[\s"':=#.]*|[a-z]/)$"""
)
_NUMBERED = (
    r"order|invoice|tracking|serial|ticket|booking|reservation|confirmation|ref|reference|receipt|parcel|package"
    r"|shipment|delivery|purchase|transaction|customer|member(?:ship)?|policy|case|claim|po|rma|sku|barcode"
    r"|(?:tele)?phone|tel|mobile|cell|fax|whatsapp"
)
_NUMBER = r"(?:(?:number|num|no|nr|id|ref|reference|code)s?\b\.?|\#)"
# These only hint at another kind of number, so any talk of cards nearby wins.
_HINT_BEFORE = (
    rf"(?i)(?:(?<![a-z])(?:(?:{_NUMBERED})[,.]?[ _-]?{_NUMBER}(?:(?: [a-z][\w'’-]*){{1,6}}?(?: is| was| are|:))?"
    r"|(?<!for the )(?<!for my )(?:orders?|booking|parcel|package|shipment)"
    r"|ref|reference|confirmation|receipt|po|rma|sku|barcode|iban"
    r"|telephone|tel|mobile|fax|whatsapp|(?:call|dial|ring|text|reach)(?: \w+)?(?: at| on)|call|dial"
    r"|years|scores|readings|measurements|totals|counts|figures|prices|sales|ports|rooms|steps|row(?: \d+)?)"
    r"""(?: is| was| are| were)?[\s"'*`:=#.(]*"""
    r"|\+\d{1,3}[ .-](?:\(?\d{1,4}\)?[ .-])?"  # a dialling code
    r"|(?-i:\b[A-Z]{2}\d\d(?: [A-Z\d]{4})*) )\Z"  # a mistyped IBAN
)
_HINT_AFTER = rf"(?i) (?:is|was) (?:my|the|our|your|his|her|their) (?:{_NUMBERED}) {_NUMBER}"
_CARD_TALK = (
    r"(?i)(?<![a-z])(?:(?:master|credit|debit)?cards?|visa|amex|discover|diners|jcb|unionpay|maestro|credit|debit"
    r"|cc|pan|cv[vc]|exp|expir[a-z]+|charge|(?:pay|paid)(?: \w+){0,3} (?:with|using|by))(?![a-z])"
    r"|\d{4}[ ,]+(?:0[1-9]|1[0-2])/(?:20)?\d\d(?![\d/])"
)
_NEARBY = 80
_IBAN = r"\b(?=([A-Za-z]{2}\d\d(?:[\s\xa0.-]?[A-Za-z\d]){11,30}\b))"
_ROW = r"(?<![\w+])(?<!\d\.)\d{4}(?:[ \xa0]\d{4}\b){3,}"
_EXPIRY = r"(?:0[1-9]|1[0-2]|20)[23]\d"
_DOUBLED = str.maketrans("0123456789", "0246813579")  # with the digits of each result added up


def find_cards(text: str, lowered: str) -> Iterator[Span]:
    if not any(_candidates(text)):
        return
    text = _blanked(text, _ibans(text))
    without_figures = _blanked(text, _figures(text))
    for start, end in _candidates(without_figures):
        if follows(_NOT_A_CARD_LABEL, text, start):
            continue
        is_hinted = follows(_HINT_BEFORE, text, start, _NEARBY) or compiled(_HINT_AFTER).match(text, end)
        if not is_hinted or _has_card_talk(text, start, end):
            yield start, end, "card"


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    for match in compiled(_CARD).finditer(text):
        for number in (match[1] + match[3], match[1]):
            if _is_card(number.replace(match[2] or " ", "")):
                yield match.start(), match.start() + len(number)
                break


def _is_card(digits: str) -> bool:
    return matches(_CARD_ISSUER, digits) and sum(map(int, digits[::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0


def _has_card_talk(text: str, start: int, end: int) -> bool:
    return compiled(_CARD_TALK).search(text, max(0, start - _NEARBY), end + _NEARBY // 2) is not None


def _blanked(text: str, spans: Iterator[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = MASKED * (end - start)
    return "".join(characters)


def _ibans(text: str) -> Iterator[tuple[int, int]]:
    """Known by their mod-97 check, which is the same in every country."""
    for match in compiled(_IBAN).finditer(text):
        compact = ""
        for group in compiled(r"[A-Za-z\d]+").finditer(text, *match.span(1)):
            compact += group[0]
            if len(compact) >= 15 and int("".join(str(int(each, 36)) for each in compact[4:] + compact[:4])) % 97 == 1:
                yield match.start(), group.end()


def _figures(text: str) -> Iterator[tuple[int, int]]:
    """Rows of four-digit numbers that are data. A list of cards passes the check throughout; a table only by chance."""
    for table in _tables(text):
        rows = [row[0].split() for row in table]
        cards = sum(map(_is_row_of_cards, rows))
        has_a_typo = 2 * cards == len(rows) and all(matches(_CARD_ISSUER, "".join(row)) for row in rows)
        if 2 * cards > len(rows) or has_a_typo or _has_card_talk(text, table[0].start(), table[0].end()):
            continue
        yield from (row.span() for row in table if not _has_card_talk(text, *row.span()))


def _tables(text: str) -> Iterator[list[re.Match[str]]]:
    """Rows, grouped where they follow each other with at most a short label between."""
    table: list[re.Match[str]] = []
    for row in compiled(_ROW).finditer(text):
        gap = text[table[-1].end() : row.start()] if table else ""
        if table and not matches(r"[\W\d]{1,20}|[\W\d]{0,20}(?:\n|\\n)\W{0,9}(?:\w{1,15}\W{1,9}){0,2}", gap):
            yield table
            table = []
        table.append(row)
    if table:
        yield table


def _is_row_of_cards(groups: list[str]) -> bool:
    if len(groups) > 4 and matches(_EXPIRY, groups[4]):
        groups = groups[:4]
    is_series = groups == sorted(set(groups)) and int(groups[-1]) - int(groups[0]) < 500
    return not is_series and all(_is_card("".join(groups[at : at + 4])) for at in range(0, len(groups), 4))
