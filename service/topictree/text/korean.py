"""Takes the particles off Korean nouns, so that 배송이, 배송은 and 배송을 are all 배송.

It has no dictionary, so a noun that only looks as if it ended in a particle loses that syllable
too, but in all of its forms alike. The endings of verbs stay.
"""

import re
from collections.abc import Container

# Most particles have one form after a final consonant and another after a vowel.
_AFTER_CONSONANT = "으로부터 이라고 으로서 으로써 이랑 으로 이나 이 은 을 과"
_AFTER_VOWEL = "로부터 라고 로서 로써 랑 로 가 는 를 와"
_AFTER_EITHER = "에게서 에서 에게 한테 께서 부터 까지 보다 처럼 마다 조차 밖에 에 의 도 만 들"
# Only these are taken off a noun of one syllable: 속도 and 결과 are words of their own.
_UNMISTAKABLE = frozenset(["이", "은", "을", "는", "를", "에", "에서", "으로", "부터", "까지"])
_PARTICLES = sorted(
    f"{_AFTER_CONSONANT} {_AFTER_VOWEL} {_AFTER_EITHER}".split(), key=len, reverse=True
)
_NOT_AFTER_VOWEL = frozenset(_AFTER_CONSONANT.split())
_NOT_AFTER_CONSONANT = frozenset(_AFTER_VOWEL.split())
_WORD = re.compile(r"[가-힣](?:(?<![a-z0-9가-힣].)|(?<=[a-z0-9].)())[가-힣]*+")
_FINALS = 28
_FINAL_RIEUL = 8
_MOST_PARTICLES = 4


def strip_particles(text: str, whole_words: Container[str]) -> str:
    """Leaves `whole_words` as they are, so that a stop word is still found."""

    def noun(match: re.Match[str]) -> str:
        word = match[0]
        if match[1] is not None and word in _PARTICLES:  # After a Latin name: "iphone을".
            return ""
        for _ in range(_MOST_PARTICLES):
            if word in whole_words or not (particle := _last_particle(word)):
                break
            word = word.removesuffix(particle)
        return word

    return _WORD.sub(noun, text)


def _last_particle(word: str) -> str:
    for particle in _PARTICLES:
        if word.endswith(particle) and _can_follow(word.removesuffix(particle), particle):
            return particle
    return ""


def _can_follow(noun: str, particle: str) -> bool:
    if len(noun) < (1 if particle in _UNMISTAKABLE else 2):
        return False
    final = (ord(noun[-1]) - ord("가")) % _FINALS
    if not final or (final == _FINAL_RIEUL and particle.startswith(("로", "으로"))):
        return particle not in _NOT_AFTER_VOWEL
    return particle not in _NOT_AFTER_CONSONANT
