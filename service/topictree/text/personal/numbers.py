"""Tells card numbers, IBANs and phone numbers from other numbers."""

import re
import string
from collections.abc import Iterator

import phonenumbers
from stdnum import iban, luhn

from topictree.text.personal.found import GAP, SPACE, Found, Kind

_LOOK_BACK = 60
_MOST_PIECES = 7
_PIECE = re.compile(r"\(?\d[^\s&]*(?<=\d)")
_GROUP = re.compile(r"[0-9]+")
_ACCOUNT = re.compile(rf"(?:[a-zA-Z0-9](?:{SPACE}|[.-])?(?:\r?\n)?){{15,34}}")
_AS_DIGITS = {ord(it): str(int(it, 36)) for it in string.ascii_letters}
_ALPHANUMERIC = re.compile(r"&nbsp;|([a-zA-Z0-9]+)")

# By their first digits and lengths: Visa, Mastercard and Mir, Amex, Diners, JCB, and the rest.
_ISSUED = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5\d|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6\d)\d{14}(?:\d{3})?"
)
_CARD_GROUPS = re.compile(
    r"\d+ | \d{4} ([^\d()/]+) (?: (?:\d{4}\1){2,3} \d{3,4} | \d{6} \1 \d{4,5} )",
    re.VERBOSE,
)
# In four groups, whatever stands around them: a line's end may part them, or a slash follow.
_CARD_IN_FOURS = re.compile(
    r"(?<![\w.])(?<!\d[ -])[2-6]\d{3}(?:(?: | ?\r?\n)\d{4}){3}(?!\w|[ .-]\d)", re.ASCII
)

_NORTH_AMERICAN = re.compile(r"(?:1\D{1,2})?(?:\(\d{3}\)\D?\d{3}\D?|\d{3}[^\d/]\d{3}[^\d/])\d{4}")
# Where a number starts with 0 at home. Between them, their plans cover most other countries'.
_REGIONS = "DE", "GB", "FR", "NL", "IT", "AU", "IN", "JP"
_DATE_OR_VERSION = re.compile(
    r"""(?: (?:19|20)\d\d ([-./]) [01]?\d \1 [0-3]?\d | [0-3]?\d ([-./]) [0-3]?\d \2 (?:19|20)?\d\d
        ) (?![-./]?\d)
      | \d{1,3} (?:\.\d{1,3}){3} (?![.\d]) | \d+ \.\d+ \Z | (?:\d+\.)+ \d (?!\d)""",
    re.VERBOSE,
)

_FILLER = rf"""(?: {GAP} | [:.,#=(+"'：-] | [是为号码]
    | \b(?:me|us|on|at|is|was|to|my|back|number|num|no|nr|id|ist|unter|au|le|al|es|est)\b ){{0,12}}+
    \Z"""
_PHONE_CUE = re.compile(
    rf"""(?: \b(?: (?:tele|cell|smart)?phone | t[eé]l(?:[eé]fono?|éphone|efone|efoon|efonnummer)?
          | mob(?:ile?)? | ph | cell | land\s?line | fax | whatsapp | call(?:ed|ing)? | ring | dial
          | (?:reach|contact)\s(?:me|us) | (?:my|contact)\s(?:new\s)?number | phone_?number
          | text | handy | rufnummer | portable | móvil | celular | тел(?:ефон)? )
      | 电话 | 手机 | 電話 ) {_FILLER}""",
    re.VERBOSE | re.IGNORECASE,
)
_OTHER_CUE = re.compile(
    rf"""(?: \b(?: order | invoice | ref(?:erence)? | tracking | parcel | ticket | case | booking
          | transaction | serial | imei | isbn | sku | error | version | build
          | (?:bestell|rechnungs|auftrags|sendungs)(?:nummer|ung)? | commande | pedido )
      | 订单 ) {_FILLER}""",
    re.VERBOSE | re.IGNORECASE,
)
# A number that is a part of a name, a path, a decimal or a time.
_JOINED_BEFORE = re.compile(r"(?<=[a-zA-Z0-9][-/])|(?<=[0-9][.,:])|(?<=[\s=:(]-)(?=\d{7})")
_JOINED_AFTER = re.compile(r"(?!x\d|ext)[a-zA-Z_]|-[a-zA-Z]|:\d")


def account(text: str, start: int, _: int) -> Iterator[Found]:
    """The words after an IBAN look like more of it, so each end is tried."""
    compact, run = "", _ACCOUNT.match(text, start)
    for group in _ALPHANUMERIC.finditer(text, start, run.end() if run else start):
        compact += group[1] or ""
        # The check digits come first, since the library takes long to find a country's shape.
        adds_up = (
            len(compact) >= 15 and int((compact[4:] + compact[:4]).translate(_AS_DIGITS)) % 97 == 1
        )
        if adds_up and iban.is_valid(compact, check_country=False):
            yield Found(start, group.end(), Kind.IBAN)
            return


def in_digits(text: str, start: int, end: int) -> Iterator[Found]:
    """A run of digits may be several numbers, or go on with a date, so it is cut at its spaces."""
    for card in _CARD_IN_FOURS.finditer(text, max(start - 12, 0), end + 14):
        if _is_card(written := " ".join(card[0].split()), written.replace(" ", "")):
            yield Found(*card.span(), Kind.CARD)
    start -= text[start - 1 : start] == "(" and ")" in text[start:end]
    pieces = [it.span() for it in _PIECE.finditer(text, start, end)]
    first = int(bool(_JOINED_BEFORE.match(text, start)) and not _is_announced(text, start))
    stop = len(pieces) - bool(_JOINED_AFTER.match(text, end))
    while first < stop:
        # Further on in a run, only a card or a North American number can start.
        may_start = first <= 1 or pieces[first][1] - pieces[first][0] > 3
        for last in reversed(range(first, min(first + _MOST_PIECES, stop) if may_start else 0)):
            alone = len(pieces) - (last + 1 - first) <= 1
            if found := _judged(text, pieces[first][0], pieces[last][1], alone):
                yield found
                first = last
                break
        first += 1


def _judged(text: str, start: int, end: int, alone: bool) -> Found | None:
    """`alone` is false for one among many numbers, as in a table."""
    groups = _GROUP.findall(text, start, end)
    digits = "".join(groups)
    if not 7 <= len(digits) <= 19:
        return None
    written = text[start:end].replace("&nbsp;", " ")
    if plus := text.endswith(("+", "(+", "+ "), 0, start) and _is_international(digits):
        plus = not _DATE_OR_VERSION.match(written) or _is_announced(text, start)
    if plus:
        start = text.rindex("+", 0, start)
        start -= text[start - 1 : start] == "(" and ")" in written
        return Found(start, end, Kind.PHONE)
    if _is_card(written, digits):
        is_other = len(groups) == 1 and _follows(_OTHER_CUE, text, start)
        return None if is_other else Found(start, end, Kind.CARD)
    if len(digits) > 15 or _DATE_OR_VERSION.match(written):
        return None
    if _is_announced(text, start) or (
        len(groups) > 1
        and _is_national(written, digits, groups, alone)
        and not _follows(_OTHER_CUE, text, start)
    ):
        return Found(start, end, Kind.PHONE)
    return None


def _follows(cue: re.Pattern[str], text: str, start: int) -> bool:
    return bool(cue.search(text, max(start - _LOOK_BACK, 0), start))


def _is_announced(text: str, start: int) -> bool:
    return not text[max(start - 2, 0) : start].strip().isdigit() and _follows(
        _PHONE_CUE, text, start
    )


def _is_card(written: str, digits: str) -> bool:
    return bool(_ISSUED.fullmatch(digits) and _CARD_GROUPS.fullmatch(written)) and luhn.is_valid(
        digits
    )


def _is_international(digits: str) -> bool:
    """After a plus sign, the right length for the country is enough."""
    number = _parsed(f"+{digits}", None)
    whole = phonenumbers.ValidationResult.IS_POSSIBLE
    return number is not None and phonenumbers.is_possible_number_with_reason(number) == whole


def _is_national(written: str, digits: str, groups: list[str], alone: bool) -> bool:
    if _NORTH_AMERICAN.fullmatch(written):
        return (alone or " " not in written or "(" in written) and _is_in_use(digits, "US")
    if not (alone and digits[0] == "0" and len(digits) >= 10 and min(map(len, groups)) > 1):
        return False
    return any(_is_in_use(digits, region) for region in _REGIONS)


def _is_in_use(digits: str, region: str) -> bool:
    return (number := _parsed(digits, region)) is not None and phonenumbers.is_valid_number(number)


def _parsed(number: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return None
