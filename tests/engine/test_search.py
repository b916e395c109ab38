"""Searching by words and by meaning, and lists in order of time."""

import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.engine.harness import refused
from tests.support.text import planted_documents
from topictree.engine.queries import listing
from topictree.engine.state import search_index

DAY = 86_400
FILLER = "The quarterly figures arrived on time. " * 10
ERROR = (
    'Exception in thread "main" java.io.IOException: Failed locally: host is: "a/10.0.0.1"'
    + "".join(f"\n\tat org.example.Client.call{n}(Client.java:{1400 + n})" for n in range(8))
)
TEXTS = {
    "log4j": f"Upgrade\n{FILLER}This mends CVE-2021-44228.",
    "other cve": "CVE-2021-45046 and CVE-2020-44228, or 2021 44228",
    "403": f"{FILLER}Error 403 when I log in",
    "4030": "error 4030",
    "phrase": "It is NOT\n  working, in a while loop",
    "apart": "Working? Not. It loops for a while if nothing else does",
    "team": "中国队赢了",
    "no team": "中国的球队",
    "korean": "환불을 원합니다",
    "trace": f"{FILLER}\n{ERROR}",
    "c++": "ASP.NET and C++ with mod_rewrite",
    "c": "A fishing net, written in C",
    "page": "<p>Un caf&eacute; <b>très</b> fort</p>",
}


def found(node, query, **fields):
    answer = node.search_documents(query=query, page_size=1000, **fields)
    assert answer.document_count == len(answer.documents)
    return {it.id for it in answer.documents}


def learn(node, texts):
    node.learn([{"id": name, "text": text} for name, text in texts.items()])


def test_a_search_finds_just_the_documents_that_have_every_term(reference):
    learn(reference, TEXTS)
    reference.learn([{"id": "own", "tokens": {"tokens": ["New York"]}}])
    for query, expected in {
        "CVE-2021-44228": {"log4j"},
        "CVE-2020-99999": set(),
        "cve-2021-4422": set(),
        "error 403": {"403"},
        "not working": {"phrase", "apart"},
        '"not working"': {"phrase"},
        "“not working”, loop?": {"phrase"},
        '"not working': {"phrase", "apart"},
        "while loop": {"phrase", "apart"},
        'while "loop"': {"phrase"},
        "if else": {"apart"},
        "中国队": {"team"},
        '"中国 队"': set(),
        "환불": {"korean"},
        ERROR: {"trace"},
        f'"{ERROR}"': {"trace"},
        ERROR.replace("1407", "1408"): set(),
        "c++": {"c++"},
        ".net": {"c++"},
        "Mod_Rewrite": {"c++"},
        '"café très fort"': {"page"},
        "New York": {"own"},
        "art": set(),
    }.items():
        assert found(reference, query) == expected, query
        assert set(reference.ids(word=query)) == expected, query
        assert reference.search_word(word=query).document_count == len(expected), query
    [deep] = reference.search_documents(query="cve-2021-44228", snippets=True).documents
    assert "44228" not in deep.excerpt and deep.snippet.endswith("This mends CVE-2021-44228.")
    with refused("EMPTY_QUERY"):
        reference.search_documents(query=" ")
    with refused("QUERY_TOO_LONG"):
        reference.search_documents(query="word " * 10_000)


def test_phrases_are_found_as_a_pattern_finds_them_while_documents_come_and_go(node, monkeypatch):
    monkeypatch.setattr(search_index, "_FEW_ENTRIES", 0)
    monkeypatch.setattr(search_index, "_TAKEN_CHARACTERS", 4000)
    chance, texts = random.Random(5), {}
    pieces = ["a", "b", "ab", "7", "é", "-", "+", "中", "国", " ", " ", " ", "\n "]

    def written(length):
        return "".join(chance.choices(pieces, k=length)).strip() or "a"

    def pattern(phrase):
        before, after = (it in "ab7é" for it in (phrase[0], phrase[-1]))
        inner = r"\s+".join(map(re.escape, phrase.split()))
        return re.compile("(?<![ab7é])" * before + inner + "(?![ab7é])" * after)

    node.create(stem=False)
    phrases = [written(chance.randint(1, 5)) for _ in range(3)]
    for _ in range(8):
        new = {str(chance.randrange(150)): written(chance.choice([5, 40, 600])) for _ in range(90)}
        learn(node, new)
        texts |= new
        node.delete_documents(ids=(gone := chance.sample(sorted(texts), 20)))
        texts = {name: text for name, text in texts.items() if name not in gone}
        for phrase in [*phrases, *(written(chance.randint(1, 6)) for _ in range(15)), *phrases]:
            expected = {name for name, text in texts.items() if pattern(phrase).search(text)}
            assert found(node, f'"{phrase}"') == expected, phrase


def test_a_search_beside_writes_has_all_that_its_revision_has(reference):
    documents = [{"id": str(n), "text": f"comet {n} " + FILLER * 3} for n in range(600)]
    reference.learn(documents[:1])
    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(reference.learn, documents[1:], batch=20)

        def ask():
            for _ in range(100):
                answer = reference.search_documents(query="comet", page_size=1)
                assert answer.document_count == answer.revision

        for job in writing, pool.submit(ask), pool.submit(ask):
            job.result()
    assert len(found(reference, "comet")) == 600


def test_without_whole_texts_it_searches_what_there_is_and_says_so(reference):
    reference.create(text_length=len(FILLER) + len("Error 403"))
    learn(reference, {"cut": f"{FILLER}Error 4030 in the printers", "short": "error 403"})
    assert found(reference, "printer") == found(reference, "on time") == {"cut"}
    assert found(reference, "403") == {"short"}
    [warning] = reference.search_documents(query="error 403").warnings
    assert "1 document is not kept" in warning and "so “403” may" in warning
    assert reference.list_documents(word="error 403").warnings == [warning]
    assert reference.search_documents(query="printer").warnings
    assert not reference.list_documents(word="printer").warnings

    reference.update_collection(add_stop_words=["printers"])
    assert not found(reference, "printer")
    reference.update_collection(text_length=1000)
    assert not found(reference, "4030")
    learn(reference, {"cut": f"{FILLER}Error 4030 in the printers"})
    assert found(reference, "4030 printer") == {"cut"}
    assert not reference.search_documents(query="4030").warnings


def test_a_masked_value_is_not_found_and_the_answer_says_why(reference):
    learn(reference, {"mail": "Write to ann@example.com", "pasted": f"{ERROR} for bo@example.com"})
    answer = reference.search_documents(query="ann@example.com")
    assert not answer.document_count and "masked" in answer.warnings[0]
    assert found(reference, "write [EMAIL]") == {"mail"}
    assert found(reference, f"{ERROR} for bo@example.com") == {"pasted"}


def test_the_total_the_topics_and_the_periods_add_up_under_filters(reference):
    documents = planted_documents(300)
    for number, document in enumerate(documents):
        document["time"] = {"seconds": (20_000 + number // 10) * DAY if number else 0}
        document["metadata"] = {"odd": str(number % 2)}
        document["text"] += " 403" * (number < 200)
    reference.learn(documents)
    for filters, count, strays in ({}, 200, 1), ({"metadata": {"odd": "1"}}, 100, 0):
        answer = reference.search_documents(query="403", page_size=7, **filters)
        assert answer.document_count == count == sum(it.document_count for it in answer.topics)
        for use in answer.topics:
            there = found(reference, "403", topic_id=use.topic_id, unsorted=use.unsorted, **filters)
            assert len(there) == use.document_count
        counts = [it.document_count for it in answer.periods]
        assert counts[1:] == [count // 20] * 19 + [0] * 10
        assert sum(counts) + strays == count and answer.count_outside_periods == strays
        rest = reference.search_documents(
            query="403", page_size=1000, page_token=answer.next_page_token, **filters
        )
        expected = reference.ids(word="403", newest_first=True, **filters)
        assert [it.id for it in (*answer.documents, *rest.documents)] == expected


def test_a_list_by_time_goes_by_the_dates_and_then_by_arrival(reference, monkeypatch):
    monkeypatch.setattr(listing, "_RUN", 8)
    monkeypatch.setattr(listing, "_METADATA_BUDGET", 20)  # So that some pages come short.
    chance, documents = random.Random(2), planted_documents(150)
    for document in documents:
        document["time"] = {"seconds": chance.randrange(-10, 20) * DAY}
        document["metadata"] = {"kind": chance.choice("abc")}
    reference.learn(documents)
    for filters in {}, {"metadata": {"kind": "a"}}:
        ids = [it.id for it in sorted(reference.listed(**filters), key=lambda it: it.time.seconds)]
        for newest_first, expected in (False, ids), (True, ids[::-1]):
            asked = {"by_time": True, "newest_first": newest_first, **filters}
            assert reference.ids(page_size=9, **asked) == expected
            page = reference.list_documents(after_id=expected[20], count=True, page_size=1, **asked)
            assert (page.documents[0].id, page.document_count) == (expected[21], len(ids) - 21)


def test_by_meaning_it_counts_all_that_reach_a_cut_off(reference):
    angles = np.linspace(0, np.pi, 61)[1:]
    reference.learn(
        [
            {
                "id": str(n),
                "text": "comet" if n % 2 else "yeast",
                "vector": [np.cos(it), np.sin(it)],
            }
            for n, it in enumerate(angles)
        ]
    )
    answer = reference.search_documents(vector=[1, 0], min_similarity=0.8)
    assert [it.id for it in answer.documents] == list(map(str, range(12)))
    similarities = [it.similarity for it in answer.documents]
    assert similarities == pytest.approx(np.cos(angles[:12]), abs=0.01)
    assert (answer.document_count, answer.min_similarity) == (12, pytest.approx(0.8))
    assert reference.search_documents(vector=[1, 0]).min_similarity == 0.5
    for cut_off in reference.search_documents(vector=[1, 0], word="comet").cut_offs:
        there = found(
            reference, "", vector=[1, 0], word="comet", min_similarity=cut_off.min_similarity
        )
        assert len(there) == cut_off.document_count > 0
    meaning = {"vector": [1, 0], "min_similarity": similarities[4]}
    assert reference.ids(meaning=meaning, least_similar_first=True, page_size=2) == list("43210")

    with refused("MISSING_VECTOR"):
        reference.search_documents(query="comet", by_meaning=True)
    with refused("INVALID_SIMILARITY"):
        reference.search_documents(vector=[1, 0], min_similarity=float("nan"))
    reference.collection = "plain"
    reference.learn(3)
    with refused("NO_VECTORS"):
        reference.search_documents(query="comet", by_meaning=True)


def test_an_early_find_is_no_stray_if_the_periods_go_on_for_longer_than_it_lies_apart(reference):
    days = {"comet": [100, 500, 540, 560, 600], "tennis": range(1500, 1530)}
    reference.learn(
        [
            {"id": str(day), "text": word, "time": {"seconds": day * DAY}}
            for word in days
            for day in days[word]
        ]
    )
    answer = reference.search_documents(query="comet")
    assert sum(it.document_count for it in answer.periods) == answer.document_count == 5
