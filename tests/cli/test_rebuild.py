"""`collection rebuild`: what the new collection has of the old one."""

import json
from pathlib import Path

import pytest

from tests.support.text import planted_documents
from topictree import errors

DOCUMENTS = [
    {**it, "time": f"2024-03-{number % 28 + 1:02}", "metadata": {"number": number}}
    for number, it in enumerate(planted_documents(400))
]


def ids_under(client, label):
    [topic] = [it for it in client.tree() if it.label == label and it.named]
    return {it.id for it in client.documents(topic_id=topic.topic_id)}


def attributes(client):
    return [(it.id, it.time, it.metadata, it.excerpt, it.word_count) for it in client.documents()]


def write(documents):
    rows = ({"id": it["id"], "text": it["text"]} for it in documents)
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture
def new(shell):
    """The client of the collection to come, once the old one is learned."""
    shell.client.ingest(DOCUMENTS)
    shell.into = f"collection rebuild --into {shell.collection}-new"
    return shell.client.using(f"{shell.collection}-new")


@pytest.mark.parametrize("depth", [2, 4])
def test_another_depth_has_the_names_teaching_examples_and_locks(shell, new, depth):
    old = shell.client
    leaf, locked, *_ = old.tree().leaves
    old.label_topic(leaf.topic_id, "First")
    old.label_topic(locked.topic_id, "Second")
    old.lock_topic(locked.topic_id)
    odd = [it.id for it in old.documents(topic_id=old.tree().leaves[-1].topic_id)][:3]
    old.teach(odd, old.create_topic("Odd ones"))
    old.create_topic("Empty", words=["walrus"])
    old.create_topic("Legal", words=["lawyer"])
    old.ingest({"id": "suit", "text": "My lawyer will write"})
    old.label_theme(old.themes()[0].theme_id, "Largest")
    digest = old.stats().digest

    done = shell.json(f"{shell.into} --depth {depth} --no-variable-depth")
    assert not any(it["problem"] for it in done["carried"])
    assert new.classify("walrus")[0].label == "Empty"
    assert ids_under(new, "Legal") == {"suit"} and old.stats().digest == digest
    assert max(it.level for it in new.tree()) == depth - 1 and attributes(new) == attributes(old)
    for label in "First", "Second":
        before, after = ids_under(old, label), ids_under(new, label)
        assert len(before & after) >= len(before | after) / 2
    assert {it.id for it in new.documents() if it.taught_topic_id} == set(odd)
    assert ids_under(new, "Odd ones") >= set(odd)
    assert [it.label for it in new.tree() if it.locked and it.named] == ["Second"]
    assert "Empty" in [it.label for it in new.tree() if it.taught]
    assert "Largest" in [it.label for it in new.themes()]
    assert {it.status for it in new.ingest(DOCUMENTS)} == {"unchanged"}


def test_a_name_with_no_like_topic_gathers_its_documents(shell, new):
    old = shell.client
    first, *_, last = old.tree().leaves
    old.merge_topics(last.topic_id, into=first.topic_id)
    old.label_topic(first.topic_id, "Unlike subjects")
    cut = old.split_topic(first.topic_id, word=first.words[-1].word, name="By a word")
    shell(f"{shell.into} --seed 1")
    new.refine()
    assert len(ids_under(old, "By a word")) == cut.document_count
    assert ids_under(old, "By a word") <= ids_under(new, "By a word")
    assert not any(it.taught for it in new.tree())
    assert not any(it.taught_topic_id for it in new.documents())


def test_it_reports_a_name_that_a_shallower_tree_has_no_level_for(shell, new):
    shell.client.teach("doc-0", shell.client.create_topic(["Upper", "Lower"]))
    assert "Could not place the name of Lower" in shell(f"{shell.into} --depth 2").stdout
    assert new.get("doc-0")[0].label == "Upper"


def test_files_give_other_words_and_bring_back_nothing_that_was_deleted(shell):
    old, new = shell.client, shell.client.using(f"{shell.collection}-new")
    old.create_collection(excerpt_length=0)
    old.ingest(DOCUMENTS)
    shell.into = f"collection rebuild --into {shell.collection}-new"
    old.label_topic(old.tree().leaves[0].topic_id, "First")
    old.delete(DOCUMENTS[0]["id"])
    write(DOCUMENTS[:-1])
    assert "give the documents again" in shell(f"{shell.into} --no-stem", status=1).stderr
    in_place = shell("collection rebuild --in-place --no-stem --file rows.jsonl", status=1)
    assert "1 would be lost" in in_place.stderr and old.get_collection().settings["stem"]
    done = shell.json(f"{shell.into} --no-stem --file rows.jsonl")
    assert (done["missing_ids"], done["skipped_count"]) == ([DOCUMENTS[-1]["id"]], 1)
    assert not new.get_collection().settings["stem"] and attributes(new) == attributes(old)[:-1]
    assert len(ids_under(old, "First") & ids_under(new, "First")) > 10


def test_a_rebuild_that_fails_leaves_nothing_and_harms_no_collection(shell, new):
    write([{"id": "stranger", "text": "printer jammed"}])
    assert "no document" in shell(f"{shell.into} --file rows.jsonl", status=1).stderr
    with pytest.raises(errors.NotFoundError):
        new.stats()
    shell(f"collection rebuild --into {shell.collection} --depth 2", status=1)
    assert shell.client.stats().document_count == len(DOCUMENTS)


def test_named_siblings_are_not_put_one_inside_the_other(shell, new):
    old = shell.client
    most, rest = (old.search(word)[0].topic_id for word in ("comet", "allele"))
    ids = [it.id for it in old.documents(topic_id=rest)]
    taken = ids[: len(ids) * 47 // 100]  # So that it is most like the whole of their branch.
    old.teach(taken, most)
    old.label_topic(most, "Most")
    old.label_topic(rest, "Rest")
    old.forget(taken)
    shell(f"{shell.into} --variable-depth")
    assert ids_under(new, "Most") and ids_under(new, "Rest")
    assert not ids_under(new, "Most") & ids_under(new, "Rest")


def test_a_copy_is_masked_and_cannot_be_unmasked(shell):
    text = "refunds to GB82WEST12345698765432"
    shell.client.create_collection(keep_personal=True, stem=True)
    shell.client.ingest([{"id": "a", "text": text}])
    shell.client.rebuild(f"{shell.collection}-new", keep_personal=False)
    new = shell.client.using(f"{shell.collection}-new")
    assert [(it.excerpt, it.word_count) for it in new.documents()] == [("refunds to [IBAN]", 1)]
    with pytest.raises(errors.FailedPreconditionError, match="keep_personal"):
        new.rebuild(f"{shell.collection}-third", keep_personal=True)


def test_a_passage_that_a_user_keeps_comes_back_in_place(shell):
    footer = "Kind regards from Quillfeather Holdings, registered offices beside Marlow harbour"
    shell.client.ingest([{"id": it["id"], "text": f"{it['text']}\n{footer}"} for it in DOCUMENTS])
    short = [it.word_count for it in shell.client.documents()]

    def lengthened():
        pairs = zip(shell.client.documents(), short, strict=True)
        return sum(it.word_count > count for it, count in pairs)

    assert "--in-place" in shell("collection update --keep-passage 'quillfeather holdings'").stderr
    assert lengthened() == len(DOCUMENTS)
    assert "the snapshot before-restore-" in shell("collection rebuild --in-place").stdout
    assert lengthened() == len(DOCUMENTS)
    assert shell.client.passages() == []
    shell("collection rebuild", status=2)


def test_a_new_language_needs_no_stemmer(shell, new):
    old = shell.client
    shell(f"{shell.into} --language zh")
    assert [it.get_collection().settings["stem"] for it in (old, new)] == [True, False]
