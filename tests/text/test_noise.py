"""Stack frames, mentions, redactions, markup, and what users name themselves."""

import json

import pytest

from topictree.text import Tokenizer, excerpt
from topictree_core import unpack_bag


def words(text, **options):
    return " ".join(unpack_bag(Tokenizer(**options).bags([text])[0]))


TRACES = {
    "java": (
        """java.io.IOException: disk quota exceeded
\tat com.acme.store.Writer.flush(Writer.java:88) ~[store-1.2.jar:?]
\tat java.base/jdk.internal.reflect.Accessor.invoke0(Native Method)
\tat com.acme.Main$1.<init>(Main.kt:7)
Caused by: acme.QuotaError: volume full
\tat com.acme.$Proxy12.write(Unknown Source)
\t... 14 common frames omitted""",
        "java io ioexception disk quota exceeded acme quotaerror volume full",
    ),
    "dotnet": (
        r"""System.TimeoutException: gateway silent
   at Shop.Pay.Gateway.<ChargeAsync>d__4.MoveNext() in C:\src\My Shop\Gateway.cs:line 41
--- End of stack trace from previous location where exception was thrown ---
   at System.Linq.Enumerable.First[TSource](IEnumerable`1 source, Func`2 predicate)
   bei Shop.Program.Main(String[] args) in D:\bau\Program.cs:Zeile 9.
   at Shop.Cart.Add (System.String item) [0x00012] in <9f2c>:0
   at Shop.Program..ctor()""",
        "system timeoutexception gateway silent",
    ),
    "python": (
        """Traceback (most recent call last):
  File "/srv/app/run.py", line 12, in <module>
    invoice = load(path)
  File "<stdin>", line 1, in load
  File "/srv/app/files.py", line 40, in load
    raise KeyError(column)
KeyError: 'currency' missing""",
        "keyerror currency missing",
    ),
    "javascript": (
        """TypeError: basket undefined
    at Object.render [as draw] (/srv/shop/views/cart.js:10:15)
    at async Promise.all (index 0)
    at new Widget (https://cdn.example.org/bundle.min.js:1:2345)
    at Array.forEach (<anonymous>)
    at node:internal/main/run_main_module:23:47
submit@https://shop.example.org/app.js:44:9""",
        "typeerror basket undefined",
    ),
    "go": (
        """panic: index overflow

goroutine 17 [running]:
github.com/acme/shop/cart.(*Basket).Total(0xc000010000, {0x4b2f60, 0x3})
\t/home/ci/shop/cart/basket.go:42 +0x1d
main.helper(...)
\t/home/ci/shop/main.go:20
main.main()
\t/home/ci/shop/main.go:12 +0x65
created by net/http.(*Server).Serve in goroutine 1
\t/usr/local/go/src/net/http/server.go:3086 +0x5cb""",
        "panic index overflow",
    ),
    "gdb": (
        """Segmentation fault
#0  0x00007ffff7a42428 in __GI_raise (sig=sig@entry=6) at ../sysdeps/linux/raise.c:54
#1  0x00007ffff7a4402a in abort () from /lib/libc.so.6
#2  parse_header (buffer=0x0) at codec.c:118
#3 0x4f5a1b in decode(char const*) /src/codec.cc:77:3""",
        "segmentation fault",
    ),
    "native": (
        """Bus error
3   libsystem_kernel.dylib   0x00007fff2033a92e __pthread_kill + 10
./shop(_ZN4Cart5totalEv+0x1d) [0x400b3d]
C  [libzip.so+0x11d10]  newEntry+0x60
ntdll.dll!RtlUserThreadStart+0x21
   4: shop::cart::total
             at ./src/cart.rs:12:5""",
        "bus error",
    ),
}


@pytest.mark.parametrize("joint", ["\n", "\r\n", "  ", " "])
@pytest.mark.parametrize("kind", TRACES)
def test_frames_go_and_the_exception_stays(kind, joint):
    trace, expected = TRACES[kind]
    lines = trace.splitlines() if joint != " " else filter(None, map(str.strip, trace.splitlines()))
    text = joint.join(["Checkout crashes.", *lines, "Urgent."])
    assert words(text) == f"checkout crashes {expected} urgent"


@pytest.mark.parametrize("kind", ["java", "dotnet", "python", "javascript", "gdb"])
def test_a_trace_inside_json_loses_its_frames_too(kind):
    trace, expected = TRACES[kind]
    assert words(json.dumps({"stack": trace})) == f"stack {expected}"


@pytest.mark.parametrize(
    "text",
    [
        "look at File.Open(path) and at Path.Join() first",
        "meet at 10:30:15 at Station.West (north exit)",
        "bug #1 (login) sets 0xDEADBEEF in main.go, see File 'a', line 3",
        "returns 5xx for xxl sizes [fixed] <TODO> (deleted) {name}",
        "use `@Test` and @Size(max) with ada@host",
    ],
)
def test_prose_that_looks_a_little_like_noise_stays(text):
    assert words(text) == words(text, keep_noise=True)


@pytest.mark.parametrize(
    "noise",
    [
        "@ada",
        ".@Ada_99, cc: @grace.hopper @acme/core-team",
        "[~ada] [~accountid:5b10:ac8d] <@U024BE7LH> @ada@social.example",
        "@张三 @李四：",
        "XXXX XX/XX/XXXX xxxx1234 XXXX-XXXX-1234",
        "[REDACTED] <redacted> [email redacted] [removed] REDACTED <PERSON> [PHONE_NUMBER_1]",
    ],
)
def test_mentions_and_redactions_go(noise):
    assert words(f"card {noise} blocked") == "card blocked"
    assert words(f"card {noise} blocked", keep_noise=True) != "card blocked"


def test_error_codes_can_be_kept():
    text = "error 403, then (500) on 2024-01-09 at 12:300: 1,000 rows, 3.141, 42, order 12345678"
    assert words(text) == "error rows order"
    assert words(text, keep_numbers=True) == "error 403 500 rows order"


def test_a_kept_word_counts_whatever_would_drop_it():
    kept = ["Will", "42", "R", "@Autowired", "xxx"]
    assert words("will 42 43 r s @Autowired @ada XXX", keep_words=kept) == "will 42 r autowired xxx"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Greedy" <Delete> and <Backspace> keys', None),
        ("List<T> or Map<String, Object> or Span<byte> or vector<object>", None),
        ("How to centre a <div> or a <select>", None),
        ('<dependency scope="test"><groupId>acme</groupId></dependency>', None),
        ("<P>Press <Enter><BR><b>twice</b><img src='a.png'>", "Press <Enter> twice"),
        ("<html><style>p {}</style><o:p></o:p><w:x a='1'/>Hello <Tab>", "Hello <Tab>"),
        ("this <script>alert(1)</script> runs <!-- why? -->", "this … runs …"),
        ("Ink !Screen Shot 1.png|width=300,height=20! !a.JPG! low", "Ink low"),
        ("Help!ink|toner gone! See a.png!", "Help!ink|toner gone! See a.png!"),
        ("{code:java}int x{code} {noformat}", "int x"),
        ("start" + "<br>" * 6000 + "end", "start …"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_excerpt_loses_html_and_marks_any_other_loss(text, expected):
    assert excerpt(text, 200) == (expected or text)


def test_words_in_angle_brackets_count():
    assert words("<Delete> in List<Customer>, <b>bold</b>") == "delete list customer bold"


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("sent from my iphone", "iPhone broke.\nSent from\nmy iPhone", "iphone broke"),
        ("red fox", "red fox red fox, red foxes, tired fox", "red foxes tired fox"),
        ("node.js", "node.js crashed on node 7", "crashed node"),
        ("gpt-4", "gpt-4 beats gpt 4", "beats gpt"),
        ("Große Straße", "GROSSE STRASSE, strasse", "strasse"),
        ("发自我的手机", "手机坏发自我的手机", "手机 坏"),
    ],
)
def test_a_phrase_is_ignored_only_as_a_whole(phrase, text, expected):
    assert words(text, stop_words=[phrase]) == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"[A-Z]+-\d+", "café closed ticket footer"),
        (r"^Ticket.*$", "café abc-12 closed footer"),
        (r"(?is)TICKET.*", "café abc-12 closed"),
        (r"z*", "café abc-12 closed ticket footer"),
    ],
)
def test_patterns(pattern, expected):
    assert words("Café ABC-12 closed\r\nTicket\r\nfooter", ignore_patterns=[pattern]) == expected


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)*b", "(.*a){20}b"])
def test_a_pattern_that_would_make_a_backtracker_hang_does_not(pattern):
    assert words("a" * 200_000 + "! tax", ignore_patterns=[pattern]) == "tax"


@pytest.mark.parametrize(
    "patterns", [["("], [r"(a)\1"], ["a" * 1001], [r"\pL{900}"], list(map(str, range(101)))]
)
def test_bad_patterns_are_refused(patterns):
    with pytest.raises(ValueError, match="pattern"):
        Tokenizer(ignore_patterns=patterns)


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "a.",
        "a/",
        " ",
        "(",
        "a(",
        "at a.b(",
        "at a.b() ",
        "#1 0x1 a(",
        "1: ",
        "@a",
        "[a",
        r"\n",
    ],
)
def test_repetitive_input_takes_linear_time(unit):
    # The traces let every pattern run. A quadratic one would go past the suite's time limit.
    traces = "\n".join(trace for trace, _ in TRACES.values())
    assert words(f"tax {unit * (200_000 // len(unit))}\n{traces}").startswith("tax")
