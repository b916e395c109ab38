"""Score the tree on corpora with signatures, forms and quoted replies added.

python -m benchmarks.passages CORPORA [--only NAME ...] [--seeds N ...] [--documents N]
    [--embed ENCODER] [--kept]

It goes through the library, with themes off. Each cell is a mean over the shuffles: the NMI of the
top level, and the AMI of the leaves.
"""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

import topictree
from benchmarks import corpora

FIRST_NAMES = "Amara", "Bjorn", "Chen", "Dalia", "Emeka", "Farah", "Goran", "Hana", "Ivo", "Jun"
LAST_NAMES = "Abara", "Brandt", "Costa", "Demir", "Eklund", "Fontaine", "Gupta", "Horvat"
DAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday"
MONTHS = "January", "March", "May", "July", "October", "December"

SIGNATURES = (
    "{text}\n\nKind regards,\n{name}\nFleet Manager, Example Removals\nUnit {number}, Canal Wharf\n"
    "This e-mail may be privileged. If it was not meant for you, delete it and tell the sender.",
    "{text}\n\n{name} | Example Pensions\nThe value of investments can fall as well as rise,"
    " and you may get back less than you paid in.",
    "{text} Sent by {name} from the Example Library help desk, under reference LIB-{number}."
    " Our reading room is open on weekdays until six.",
    "{text}",
)
FORMS = (
    "### Support request\nName: {name}\nUrgency: {urgency}\n\n### What happened?\n{half}\n\n"
    "### Anything else we should know?\n{rest}\n\n- [x] I have searched the existing tickets",
    "Website contact form, submission {number}\nYour message: {text}\n"
    "Preferred day for a call: {day}\nConsent to marketing: declined",
)
REPLIES = (
    "{text}\n\nOn {day}, 3 {month} 2024 at 10:15, {name} <desk@example.com> wrote:\n"
    "> Thank you for contacting the Example service centre. Your request has the number\n"
    "> {number}, and one of our agents will answer within two working days. Please keep\n"
    "> the subject line unchanged when you reply.",
    "{text}",
)
CONDITIONS = {"clean": ("{text}",), "signatures": SIGNATURES, "forms": FORMS, "replies": REPLIES}


def framed(text: str, templates: tuple[str, ...], draw: Callable) -> str:
    cut = text.find(" ", len(text) * 2 // 3) % (len(text) + 1)
    return draw(templates).format(
        text=text,
        half=text[:cut],
        rest=text[cut:],
        name=f"{draw(FIRST_NAMES)} {draw(LAST_NAMES)}",
        number=draw(range(10_000, 100_000)),
        urgency=draw(("low", "normal", "high")),
        day=draw(DAYS),
        month=draw(MONTHS),
    )


def scores(
    documents: list[corpora.Labelled], condition: str, seed: int, **settings: object
) -> tuple[float, float]:
    """NMI of the top level, and AMI of the leaves."""
    draw = random.Random(seed).choice
    texts = [
        {"id": it.id, "text": framed(it.text, CONDITIONS[condition], draw)} for it in documents
    ]
    with tempfile.TemporaryDirectory() as folder, topictree.open(f"{folder}/db") as client:
        client.create_collection(themes=False, **settings)
        client.ingest(texts)
        paths = [it.path for it in client.get([it.id for it in documents])]
    branches = [path[min(1, len(path) - 1)].topic_id for path in paths]
    leaves = [path[-1].topic_id for path in paths]
    return (
        normalized_mutual_info_score([it.labels[0] for it in documents], branches),
        adjusted_mutual_info_score([it.labels[-1] for it in documents], leaves),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", default=["agnews", "banking77", "20ng"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(101, 106))
    parser.add_argument("--documents", type=int, help="take only so many of each shuffle")
    parser.add_argument("--embed", default="")
    parser.add_argument("--kept", action="store_true", help="keep the passages, to see the harm")
    options = parser.parse_args()
    columns = {"clean, passages kept": ("clean", False)}
    columns |= {it: (it, not options.kept) for it in CONDITIONS}
    print("| Corpus |", " | ".join(columns), "|\n" + "|---" * (1 + len(columns)) + "|")
    for name in options.only:
        whole, cells = corpora.load(options.corpora, name), []
        for condition, ignore in columns.values():
            runs = [
                scores(
                    corpora.shuffled(whole, seed)[: options.documents],
                    condition,
                    seed,
                    ignore_passages=ignore,
                    embed=options.embed,
                )
                for seed in options.seeds
            ]
            cells.append(" / ".join(f"{mean(it):.3f}" for it in zip(*runs, strict=True)))
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
