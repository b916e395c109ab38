"""What the tests of teaching and of edits share."""

from tests.support.text import SUBJECTS, planted


def documents(count, levels=(), *, length=12, **options):
    """The planted stream. Each id starts with its subject, and `levels` names what is taught."""
    return [
        {
            "id": f"{it.subject}/{it.id}",
            "text": it.text,
            "teach": [getattr(it, at) for at in levels],
        }
        for it in planted(count, length=length, **options)
    ]


def subject_of(placed):
    return placed.id.partition("/")[0]


def labels(placed):
    return [step.label for step in placed.path[1:]]


def named(node):
    return {topic.label: topic for topic in node.topics().values() if topic.named}


def leaves_by_subject(node):
    """Where the tree that has learned the planted stream puts each subject."""
    asked = [{"text": " ".join(words)} for words in SUBJECTS.values()]
    results = node.classify(documents=asked).results
    return {name: it.path[-1].topic_id for name, it in zip(SUBJECTS, results, strict=True)}


def shape(node):
    return {topic.topic_id: topic.parent_id for topic in node.topics().values()}
