"""A seeded stream of text about plainly separated subjects, two to each area."""

import random
from dataclasses import dataclass

_WORDS = {
    "astronomy": "orbit telescope planet comet galaxy nebula asteroid eclipse quasar crater",
    "genetics": "gene chromosome mutation allele genome enzyme protein ribosome heredity clone",
    "baking": "flour dough yeast oven crust loaf knead pastry sourdough crumb",
    "brewing": "hops malt barley ferment lager keg stout wort cask ale",
    "football": "striker goalkeeper penalty midfield offside corner header winger dribble pitch",
    "tennis": "racket volley backhand forehand deuce baseline tiebreak lob umpire rally",
}
_AREA_WORDS = {
    "science": "research experiment theory laboratory evidence hypothesis journal measurement",
    "food": "recipe kitchen flavour taste ingredient aroma serving pantry",
    "sport": "match player coach tournament season champion score stadium",
}
_COMMON_WORDS = "today report people week update note story question"

AREA_OF = dict(zip(_WORDS, [area for area in _AREA_WORDS for _ in range(2)], strict=True))
SUBJECTS = {subject: words.split() for subject, words in _WORDS.items()}


@dataclass(frozen=True)
class Planted:
    id: str
    text: str
    subject: str
    area: str


def planted_text(subject, generator, length=40):
    """Draw a text: six tenths from its subject, three from its area and one common to all."""
    pools = [SUBJECTS[subject], _AREA_WORDS[AREA_OF[subject]].split(), _COMMON_WORDS.split()]
    return " ".join(map(generator.choice, generator.choices(pools, [6, 3, 1], k=length)))


def area_text(area, generator, length=20):
    """Draw a text about an area, and none of its subjects."""
    pools = [_AREA_WORDS[area].split(), _COMMON_WORDS.split()]
    return " ".join(map(generator.choice, generator.choices(pools, [3, 1], k=length)))


def planted(count, *, seed=0, subjects=tuple(SUBJECTS), length=40, prefix="doc"):
    """Return documents doc-0, doc-1 and so on. A longer stream starts with the shorter one."""
    generator = random.Random(seed)
    stream = []
    for number in range(count):
        subject = generator.choice(subjects)
        text = planted_text(subject, generator, length)
        stream.append(Planted(f"{prefix}-{number}", text, subject, AREA_OF[subject]))
    return stream


def planted_documents(count, **options):
    """The same stream as dictionaries of id and text, ready to ingest."""
    return [{"id": item.id, "text": item.text} for item in planted(count, **options)]
