"""English words and emoji that praise or blame, and name no subject."""

_PRAISE = """
    good gud great nice best excellent amazing awesome wonderful fantastic superb super perfect
    brilliant outstanding fabulous marvelous marvellous terrific incredible phenomenal exceptional
    splendid lovely beautiful cool fun wow woww bravo kudos impressive impressed satisfied happy
    pleased delighted decent useful helpful interesting enjoyable exciting excited love loved loving
    luv like liked enjoy enjoyed enjoying recommend recommended rocks epic greatest coolest
"""
_CRITICISM = """
    bad worst terrible horrible awful dreadful poor useless worthless pointless pathetic rubbish
    garbage trash crap crappy shit shitty sucks suck sucked lame boring stupid dumb ridiculous
    disgusting disappointing disappointed disappointment unhappy dissatisfied annoying frustrating
    unacceptable hate hated dislike meh ugh yuck eww boo nonsense
"""
_NEGATIONS = """
    not no nothing isn't isnt wasn't wasnt aren't arent ain't don't dont doesn't doesnt didn't didnt
    wouldn't wouldnt
"""
_PADDING = """
    app apps application experience job work works far overall absolutely extremely highly truly
    completely utterly soo sooo soooo
"""
_PLEASED = "👍👌👏🙌💯🔥⭐🌟✨🎉🥳🤩😍🥰😘😀😃😄😁😊☺🙂😇🤗😎❤♥❣🧡💛💚💙💜🤍💕💖💗💓💞💝💘"
_DISPLEASED = "👎😡😠🤬😤😒🙄😞😔😟😕🙁☹😖😣😫😩😢💔🤮🤢💩🖕🤡🗑❌🤦🥱😑"

WORDS = {
    "praise": _PRAISE.split(),
    "criticism": _CRITICISM.split(),
    "negation": _NEGATIONS.split(),
    "padding": _PADDING.split(),
}
"""Padding adds nothing to a verdict: "great app", "so far so good"."""
EMOJI = {"praise": _PLEASED, "criticism": _DISPLEASED}
_MOODS = {word: mood for mood in EMOJI for word in (mood, *WORDS[mood], *EMOJI[mood])}
_MOODS |= {"better": "praise", "worse": "criticism"}
_BARE = set(_MOODS).union(*WORDS.values(), ["the", "this", "a", "it", "is", "so", "very", "really"])


def is_bare_mood(shown: str) -> bool:
    """Whether a word or phrase, as it is shown and not as its stem, only praises or blames."""
    return says_nothing(shown) and bool(moods_of(shown))


def moods_of(shown: str) -> set[str]:
    """Which of praise and criticism it has a word of."""
    return {_MOODS[it] for it in _words(shown) if it in _MOODS}


def says_nothing(shown: str) -> bool:
    """The same, or it is only padding."""
    return _BARE.issuperset(_words(shown))


def _words(shown: str) -> list[str]:
    return shown.lower().replace(",", " ").split()
