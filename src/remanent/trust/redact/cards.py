"""Payment card numbers."""

from collections.abc import Iterator

from remanent.trust.redact.scanning import Span, compiled, follows, matches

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
_DOUBLED = str.maketrans("0123456789", "0246813579")  # with the digits of each result added up


def find_cards(text: str, lowered: str) -> Iterator[Span]:
    for match in compiled(_CARD).finditer(text):
        for number in (match[1] + match[3], match[1]):
            digits = number.replace(match[2] or " ", "")
            if matches(_CARD_ISSUER, digits) and _passes_luhn(digits):
                if not follows(_NOT_A_CARD_LABEL, text, match.start()):
                    yield match.start(), match.start() + len(number), "card"
                break


def _passes_luhn(digits: str) -> bool:
    return sum(map(int, digits[::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0
