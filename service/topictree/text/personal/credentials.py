"""Evident secrets: a key that its first characters give away, or a value that is called one."""

import re
from collections.abc import Iterator

from topictree.text.personal.found import GAP, SPACE, Found, Kind

_PASSWORDS = (
    *("password", "passwd", "passphrase", "passcode", "pwd", "passwort", "kennwort"),
    *("wachtwoord", "mot de passe", "contraseña", "senha", "пароль", "パスワード"),
)
_CHINESE_PASSWORDS = "密码:", "密码：", "密码是"
_CODES = "pin", "cvv", "cvc", "security code", "verification code"
_KEYS = "secret", "token", "key", "bearer", "authorization"
_PREFIXES = {
    "akia": r"AKIA[A-Z0-9]{16}",  # Amazon.
    "aiza": r"AIza[\w-]{35}",  # Google.
    **dict.fromkeys(["ghp_", "gho_", "ghs_", "ghu_"], r"gh._[a-zA-Z0-9]{30,}+"),
    "github_pat_": r"github_pat_\w{30,}+",
    "glpat-": r"glpat-[\w-]{20,}+",
    "xox": r"xox[a-z]-[\w-]{20,}+",  # Slack.
    "sk-": r"sk-(?=[\w-]{0,60}\d)[\w-]{20,}+",
    "sk_": r"sk_(?:live|test)_\w{16,}+",  # Stripe.
    "eyj": r"(?<![_-])eyJ[\w-]{10,}+\.[\w-]{10,}+\.[\w-]*+",  # A JSON Web Token.
    "-----begin": r"""-----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY[A-Z ]{0,6}-----
        (?: (?:\s|\\[rn]|<br\ ?/?>)*+ (?: [a-zA-Z0-9+/=]{16,}+ | [\w-]{1,12}:\ [\w,-]++ ) )*
        (?: [^-]{0,40}+ -----END\ [A-Z ]{1,40}----- )?""",
}

_QUOTE = r"""(?:["'`“”‘’]|&quot;)"""
_SIGN = rf"{_QUOTE}?{GAP}{{0,4}}[:=：]>?(?![:=/])"
_VERB = r"(?:\ (?:is|was|ist|est|es|is\ now|to)\b:?)"
_VALUE = r"""(?P<value> (?: [^\s<>"`“”，。;&] | (?! .[\w ]{1,30}= | &(?:[lg]t|quot|nbsp); ) [;&]
    ){3,200} (?<![.,;:)'’*]) )"""
_WHOSE = r"\ for (?:\ [\w.@-]{1,40}+){1,3}?"
_CALLED_PASSWORD = rf"""(?: (?P<sign>{_SIGN}) | {_VERB}
    | (?P<loose> {_WHOSE} (?:{_SIGN}|\ is\b:?) | \ [-–](?=\ ) | \ (?={_QUOTE}) )
    ) (?P<gap>{GAP}{{0,8}}) {_QUOTE}?"""
# The way in which Google shows an application's password has spaces.
_PASSWORD = rf"(?: (?P<fours>[a-z]{{4}}(?:\ [a-z]{{4}}){{3}}) (?=[.\n<]|\Z) | {_VALUE} )"
_AFTER_CUE = {
    **dict.fromkeys(_PASSWORDS, _CALLED_PASSWORD + _PASSWORD),
    **dict.fromkeys(_CHINESE_PASSWORDS, rf"(?P<sign>)(?P<gap>{SPACE}*+)(?P<value>[!-~]{{4,200}})"),
    **dict.fromkeys(["pw:", "pw="], rf"(?P<sign>)(?P<gap>{SPACE}*+){_QUOTE}?{_VALUE}"),
}
_PASSWORD_AFTER = {
    cue: re.compile(it, re.VERBOSE | re.IGNORECASE) for cue, it in _AFTER_CUE.items()
}
_CODE = re.compile(
    rf"(?:\ code|\ number)? (?:{_SIGN}|{_VERB})? {GAP}{{0,8}} (?P<value>\d{{3,8}}) (?![.,-]?\w)",
    re.VERBOSE | re.IGNORECASE,
)
_KEY = re.compile(
    rf"""(?:{_SIGN}|{_VERB}|(?<=bearer)) {GAP}{{0,8}} {_QUOTE}? (?:(?:basic|token)\ )?
    (?P<value> [a-z0-9][a-z0-9_+/.~-]{{15,2000}}+ ={{0,2}} ) (?![(@:])""",
    re.VERBOSE | re.IGNORECASE,
)
_KIND_OF_KEY = re.compile(
    r"(?:api|access|secret|private|account|licen[cs]e|product)[ _.-]?\Z", re.I
)
_PREFIXED = {cue: re.compile(it, re.VERBOSE | re.ASCII) for cue, it in _PREFIXES.items()}

# As no name in a program is: it has two runs of digits, or its case changes all the time.
_RANDOM = re.compile(r"\D*+\d++\D++\d|(?>.*?[a-z][A-Z](?![a-z]{2})){3}")
_NO_WORD = re.compile(r"\d|[^\W_][!@#$%^&*+?]+[^\W_]|[@#$%^&]")
_MADE_UP = re.compile(r"(?=.*\d)(?=.*[^\W\d_]{2})[^.:/]{7,}")
_NO_PASSWORD = re.compile(
    r"""[\W_x]+\Z | [\[{(/\\] | \$[{(] | \w+[.:]\w+[.(/] | \w+\( | https?: | \d{1,3}[-.%]
      | \d{1,3}\Z | oauth | (?:null|none|true|false|empty|blank|string|password|correct|incorrect
        |invalid|wrong|error|unknown|normal|same|help|yes|reset|[a-z]+(?:ed|ing))\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_END_OF_FIELD = re.compile(r"""[^\S\n]*+(?:[\n<"'`”’,;]|\.(?!\S)|\Z)""")

CUES = *_PASSWORD_AFTER, *_CODES, *_KEYS, *_PREFIXED


def at_cue(text: str, start: int, end: int) -> Iterator[Found]:
    cue, before = text[start:end].lower(), text[max(start - 12, 0) : start]
    if cue in _PASSWORD_AFTER:
        if (found := _PASSWORD_AFTER[cue].match(text, end)) and _is_password(found):
            yield Found(*found.span("value" if found["value"] else "fours"), Kind.SECRET)
    elif cue in _KEYS:
        if (found := _KEY.match(text, end)) and _RANDOM.match(found["value"]):
            is_public = before.lower().endswith("publickey")
            if _KIND_OF_KEY.search(before) if cue == "key" else not is_public:
                yield Found(found.start("value"), _without_stop(found), Kind.SECRET)
    elif not (before[-1:].isascii() and before[-1:].isalnum()):
        if cue in _CODES and (found := _CODE.match(text, end)):
            yield Found(*found.span("value"), Kind.SECRET)
        elif cue in _PREFIXED and (found := _PREFIXED[cue].match(text, start)):
            yield Found(*found.span(), Kind.SECRET)


def _without_stop(found: re.Match[str]) -> int:
    return found.end("value") - found["value"].endswith(".")


def _is_password(found: re.Match[str]) -> bool:
    """A plain word is one only as a field's whole value: not in "password: it fails"."""
    if not (value := found["value"]):
        return bool(found["sign"])
    if _NO_PASSWORD.match(value):
        return False
    if found.groupdict().get("loose"):  # Much else follows these, such as a server or a version.
        return bool(_MADE_UP.fullmatch(value))
    if _NO_WORD.search(value):
        return True
    is_field = found["sign"] is not None and "\n" not in found["gap"]
    return is_field and bool(_END_OF_FIELD.match(found.string, found.end()))
