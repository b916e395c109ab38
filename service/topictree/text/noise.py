"""Takes out the frames of stack traces and the placeholders of redacted text.

An exception's name and message stay. No pattern relies on line breaks, since exports often run a
trace together on one line. Mentions and "XXXX" are single words, which the scanner leaves out.

Every repetition is bounded or stops where the next match could begin, so all take linear time.
"""

import re
from functools import cache

from topictree.text.signs import Sign, signs_in

_AT = r"(?:at|bei|à|en|em|в|在|場所|위치:)"  # .NET translates it.
_JAVA_PLACE = r"""\( (?: [\w$-]++\.(?:java|scala|kt|groovy|clj) (?::\d++)?
                       | (?:Native\s++Method | Unknown\s++Source | <generated>) (?::\d++)? ) \)"""
_JAVA = rf"""(?:\bat\s++)? (?<![\w$./<>@-]) [\w$./<>@-]++ \s? {_JAVA_PLACE}
    (?: \s?~?\[ [^\[\]\s:]*+ : [^\[\]\s]*+ \] )?  # The jar, as in "~[core.jar:1.2]"."""

_CALL = rf"{_AT} \s++ [\w$]++ \. [\w.`$|+<>,\[\]/-]{{1,500}}+"
_ARGUMENTS = r"\( [^()]{0,1000}+ \)"
_DOTNET_PLACE = r"""(?: \s*+ \[0x[0-9a-f]++\] )?
    \s++ \w{1,4} \s++ (?:[A-Za-z]:)? [/\\<] [^:\n]{1,400}+ : (?:[^\W\d]{1,10} \s++)? \d++ \.?"""
# "Look at File.Open()" is a sentence. A frame has a place, is set off, or has another after it.
_DOTNET = rf"""(?<![^\W\d]) (?={_AT}\s) (?:
        {_CALL} \s? {_ARGUMENTS} (?: {_DOTNET_PLACE} | (?=\s++{_CALL}) )
      | (?: (?<![^\n\t:)`]) | (?<=[\s:)\d]\s) | (?<=\d\.\s) ) {_CALL}
        (?: {_ARGUMENTS} | \( \S*+ )  # The second is a frame that was cut short.
    )"""
_COMPILER_PLACE = rf"(?<!\S) [^\s(]++ \(\d++,\d++\): (?=\s++{_CALL})"  # As xUnit prints it.

_SCRIPT_PLACE = r"[^\s()]{1,500}? :\d++:\d++"
_JAVASCRIPT = rf"""\bat \s++ (?: (?:async|new) \s++ )? (?:
        [^\s()]{{1,200}}+ \s++ (?:\[as\s\w++\] \s++)?
        \( (?: [^()\n]{{1,500}}? :\d++:\d++ | <anonymous> | native | index\s\d++ ) \)
      | (?=[^\s()]{{0,500}}?[a-z]) (?!\d) {_SCRIPT_PLACE} )
    | (?<!\S) [\w$./<>*]{{0,200}}+ @ (?=[a-z-]++:/|/) {_SCRIPT_PLACE}  # Firefox and Safari."""

# The source line goes with its frame: on the next line, or up to what follows it on the same one.
_PYTHON_FILE = r"""File \s++ "++ [^"\n]{1,500}+ "++ , \s++ line \s++ \d++"""
_PYTHON_EXCEPTION = (
    r"(?<![\w.]) [\w.]{0,100}? (?:Error|Exception|Warning|Exit|Interrupt) (?::|\s*$)"
)
_PYTHON = rf"""{_PYTHON_FILE} (?: , \s++ in \s++ [\w<>.]++ )?
    (?: (?>(?:\r?\n)+) [ \t\xa0]{{2,}}+ (?!File\s) [^\n]*+
      | [ \t]++ [^\n]{{0,300}}? (?= {_PYTHON_FILE} | (?<!raise\s) {_PYTHON_EXCEPTION} ) )?"""

_GO = r"""(?: created \s++ by \s++ )?
    (?: (?<![\w./*(-]) [\w./-]++ (?: \(\*?[\w\[\].]++\) [\w.]++ )? (?: \([^()\n]*+\) )?
        (?: \s++ in \s++ goroutine \s++ \d++ )? \s++ )?
    (?<!\S) (?:[A-Z]:)? [^\s:]{1,500}? \.(?:go|s) :\d++ \s++ \+0x[0-9a-f]++
    | (?<![\w./*(-]) [\w./-]++ (?: \(\*?[\w\[\].]++\) [\w.]++ )? \(\.\.\.\) \s++ [^\s:]++ :\d++"""

_SYMBOL = r"[^\s(]++ (?: \s? \( (?>(?: [^()\n]++ | \([^()\n]*+\) )*) \) )? (?:\s++const\b)?"
_NATIVE = rf"""
    # gdb, lldb and the sanitisers.
    (?:frame\s)? \#\d++ :? \s++ (?: 0x[0-9a-f]++ \s++ (?:in\s++)? | (?=[\w:~<>]++\s\(\w*+[=)]) )
    {_SYMBOL} (?: \s++ (?:at|from) \s++ [^\s]++ | \s++ /\S++ | \s\+\s\d++ )?
    # Apple's reports, glibc's backtrace, the JVM's crash log, Rust, and Windows.
    | (?<!\S) \d{{1,3}} \s++ \S++ \s++ 0x[0-9a-f]{{8,}}+ \s [^\n+]{{1,200}}+ \+\s\d++
    | (?<!\S) [^\s(]++ \( [^\s()]*? \+0x[0-9a-f]++ \) \s? \[0x[0-9a-f]++\]
    | (?<!\S) [CVJj] \s++ \[ [^\s\[\]+]++ (?:\+\+[^\s\[\]+]*+)? \+0x[0-9a-f]++ \]
      (?: \s++ [^\s+]++ \+0x[0-9a-f]++ )?
    | (?<!\S) \d++: \s++ (?:0x[0-9a-f]++\s-\s)? [^\n]{{1,200}}? (?<!\s) \s++
      at \s++ \S{{1,500}}? \.rs:[\d:]++
    | (?<![\w.-]) [\w.-]++ ! [\w:<>~]++ \+0x[0-9a-f]++"""

_SCAFFOLD = r"""\.\.\. \s++ \d++ \s++ (?: more | common\sframes\somitted )
    | Caused \s by: (?=\s++[\w$]++\.\w)
    | --- \s++ End \s++ of \s++ [a-z\s]{1,80}+ ---
    | ----- \s Inner \s Stack \s Trace \s -----
    | Traceback \s++ \(most\s++recent\s++call\s++last\)
    | During\shandling\sof\sthe\sabove\sexception,\sanother\sexception\soccurred
    | The\sabove\sexception\swas\sthe\sdirect\scause\sof\sthe\sfollowing\sexception
    | goroutine \s++ \d++ \s++ \[[\w\s,]{1,60}+\]"""

# It starts with a set of characters, for which `re` has a quick search.
_PLACEHOLDER = r"""[\[<{(] (?: (?<!\() | (?=redacted\)) ) \s?+ \*{0,3}+ (?:
        (?i: (?:[a-z]{1,12}[\s_-])? (?:redacted|masked|scrubbed|censored) (?:[\s_:-]\w{1,20})?
           | removed | deleted | filtered | omitted )
      | (?: PERSON | (?:FIRST_|LAST_|FULL_|USER_?)?NAME | EMAIL(?:_ADDRESS)? | PHONE(?:_NUMBER)?
          | (?:IP_)?ADDRESS | LOCATION | DATE_TIME | (?:US_)?SSN | CREDIT_CARD(?:_NUMBER)? | PII
        ) (?:_?\d++)?
      | (?<=\[) ~ [\w.:@-]{1,100}+  # How Jira writes a mention.
    ) \*{0,3}+ \s?+ [\]>})]"""

# A trace that was logged as JSON has its line breaks spelled out. "C:\new" has none.
_ESCAPED_BREAK = r"(?<!\\[rnt]) (?>(?:\\[rnt])+) (?=at\s|[\sA-Z./\#]|[\w./]++[(:@])"
# Segmenting would part such a name from its "@" before the scanner saw it.
_UNSPACED_MENTION = r"@ (?<![a-zA-Z0-9]@) [\u0e00-\u0eff\u3040-\u9fff] [\w-]{0,15}+ (?![^\s:：])"

# A text is searched only for what its signs allow, which for most prose is nothing.
_FRAMES = {
    Sign.PYTHON_LINE: _PYTHON,
    Sign.JAVA_PLACE: _JAVA,
    Sign.GO_PLACE: _GO,
    Sign.NATIVE_FRAME: _NATIVE,
    Sign.LINE_AND_COLUMN: _JAVASCRIPT,
    Sign.DOTTED_CALL: f"{_COMPILER_PLACE} | {_DOTNET}",
}
_ANY_FRAME = sum(_FRAMES)
_OTHER_NOISE = {
    Sign.PLACEHOLDER: _PLACEHOLDER,
    Sign.REDACTED: r"\bREDACTED\b",
    Sign.UNSPACED_MENTION: _UNSPACED_MENTION,
}


def strip_noise(text: str) -> str:
    if not (signs := signs_in(text)):
        return text
    if signs & _ANY_FRAME:
        text = _strip_frames(text, signs)
    for sign, pattern in _OTHER_NOISE.items():
        if signs & sign:
            text = _compiled(pattern).sub(" ", text)
    return text


def _strip_frames(text: str, signs: int) -> str:
    if "\\n" in text:
        text = _compiled(_ESCAPED_BREAK).sub("\n", text).replace('\\"', '"')
        signs = signs_in(text)
    whole = text
    for sign, pattern in _FRAMES.items():
        if signs & sign:
            text = _compiled(pattern).sub(" ", text)
            signs = signs_in(text)
    return text if text == whole else _compiled(_SCAFFOLD).sub(" ", text)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)
