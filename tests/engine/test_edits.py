"""Merges, moves, splits and locks: what each does, that it stands, and what is refused."""

import random
from contextlib import suppress

import pytest

from tests.engine.harness import Node, refused
from tests.engine.steering import documents, labels, leaves_by_subject, named, shape, subject_of
from topictree import v1
from topictree.errors import TopicTreeError


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    node = Node(str(tmp_path_factory.mktemp("edits") / "store.db"))
    node.create(ignore_passages=False).learn(documents(450))
    yield node.download()
    node.close()


@pytest.fixture
def node(reference, snapshot):
    reference.upload(snapshot)
    return reference


def go_on(node, **options):
    node.learn(documents(300, prefix="later", seed=1, **options))
    node.refine()


def subjects_in(node, topic_id):
    return set(map(subject_of, node.listed(topic_id=topic_id)))


def made_shape(node):
    return {it.topic_id: it.parent_id for it in node.topics().values() if it.taught}


def test_a_merge_stands_and_a_late_edit_of_what_went_fails(node):
    leaves = leaves_by_subject(node)
    gone, kept = leaves["tennis"], leaves["baking"]
    node.set_label(topic_id=gone, label="Leisure")
    node.merge_topics(ids=[gone], into_id=kept)
    last = node.get_topic(topic_id=gone).lineage[-1]
    assert (last.kind, last.other_id, last.by_person) == (v1.EVENT_KIND_MERGED, kept, True)
    held = set(node.ids(topic_id=kept))
    go_on(node)
    assert held < set(node.ids(topic_id=kept))
    assert {leaves_by_subject(node)[it] for it in ("tennis", "baking")} == {kept}
    for late in (
        lambda: node.set_label(topic_id=gone, label="Tennis", exact=True),
        lambda: node.teach(ids=list(held), topic_id=gone),
        lambda: node.split_topic(topic_id=gone),
    ):
        with refused("TOPIC_MERGED") as caught:
            late()
        assert caught.value.details == {"successor_id": str(kept)}
    assert node.topics()[kept].label == "Leisure"


def test_a_learned_leaf_that_is_merged_into_a_taught_one_stays_there(node):
    leaves = leaves_by_subject(node)
    bread = {"parent_id": shape(node)[leaves["baking"]], "names": ["Bread"], "words": ["flour"]}
    [made] = node.create_topics(topics=[bread]).topic_ids
    held = set(node.ids(topic_id=leaves["brewing"]))
    node.merge_topics(ids=[leaves["brewing"]], into_id=made)
    go_on(node)
    assert held <= set(node.ids(topic_id=made))


def test_a_move_stands(node):
    leaves, parents = leaves_by_subject(node), shape(node)
    moved, parent = leaves["tennis"], parents[leaves["baking"]]
    assert parents[moved] != parent
    node.move_topic(topic_id=moved, parent_id=parent)
    go_on(node)
    assert shape(node)[moved] == parent
    assert subjects_in(node, moved) == {"tennis"}


def test_a_split_in_two_takes_back_a_merge(node):
    leaves = leaves_by_subject(node)
    node.merge_topics(ids=[leaves["brewing"]], into_id=leaves["baking"])
    new = node.split_topic(topic_id=leaves["baking"])
    parts = [subjects_in(node, it) for it in (leaves["baking"], new.topic_id)]
    assert parts in ([{"baking"}, {"brewing"}], [{"brewing"}, {"baking"}])
    assert new.document_count == len(node.ids(topic_id=new.topic_id))


def test_a_merged_topic_is_opened_into_its_parts(node, open_node):
    leaves = leaves_by_subject(node)
    kept = leaves["baking"]
    node.merge_topics(ids=[leaves["tennis"]], into_id=kept)
    go_on(node)
    held = node.ids(topic_id=kept)
    assert kept in {it.topic_id for it in node.leaves()}
    opened = node.open_topic(topic_id=kept, request_id="once")
    assert node.open_topic(topic_id=kept, request_id="once") == opened
    assert {shape(node)[it] for it in opened.topic_ids} == {kept}
    parts = {frozenset(subjects_in(node, it)) for it in opened.topic_ids}
    assert parts == {frozenset(["baking"]), frozenset(["tennis"])}
    assert node.ids(topic_id=kept) == held
    assert all(it.by_person for it in node.events(opened.revision - 1))
    digest = node.digest()
    node.crash()
    assert open_node(node.url).digest() == digest


def test_a_split_by_a_word_stands(node):
    leaf = leaves_by_subject(node)["baking"]
    before, users = node.ids(topic_id=leaf), node.ids(topic_id=leaf, word="yeast")
    new = node.split_topic(topic_id=leaf, word="Yeast", name="Leavened").topic_id
    go_on(node)
    assert [it for it in node.ids(topic_id=new) if it in before] == users
    assert named(node)["Leavened"].edited


def test_a_locked_tree_keeps_its_shape_and_receives_documents(reference):
    node = reference.create(themes=False, ignore_passages=False)
    node.learn(documents(200, subjects=("baking", "tennis")))
    node.lock_topic(topic_id=1)
    before, leaf = shape(node), leaves_by_subject(node)["tennis"]
    node.delete_documents(ids=node.ids(topic_id=leaf))
    go_on(node)
    assert shape(node) == before
    assert node.topics()[leaf].locked
    with refused("INVALID_EDIT", "locked by a topic above"):
        node.lock_topic(topic_id=leaf, unlock=True)
    revision = node.lock_topic(topic_id=1, unlock=True).revision
    node.refine(steps=100)
    assert node.events(revision - 1)[0].kind == v1.EVENT_KIND_UNLOCKED
    assert len(node.leaves()) >= 6


def test_merged_themes_are_one_from_then_on(node):
    gone, kept = node.list_themes().themes[:2]
    node.merge_topics(ids=[gone.theme_id], into_id=kept.theme_id, themes=True)
    merged = node.get_theme(theme_id=gone.theme_id, word_count=30).theme
    assert (merged.theme_id, merged.share) == (
        kept.theme_id,
        pytest.approx(gone.share + kept.share),
    )
    assert {gone.words[0].word, kept.words[0].word} <= {it.word for it in merged.words}
    go_on(node)
    asked = [{"text": " ".join(it.word for it in theme.words)} for theme in (gone, kept)]
    assert {it.themes[0].theme_id for it in node.classify(documents=asked).results} == {
        kept.theme_id
    }
    assert gone.theme_id not in {share.theme_id for it in node.listed() for share in it.themes}


def test_tags_follow_their_topic_through_edits(reference):
    node = reference.create(themes=False)
    node.learn(documents(60, ["area", "subject"]))
    node.create_topics(topics=[{"names": [it, "other"]} for it in ("food", "sport")])
    ids = {name: topic.topic_id for name, topic in named(node).items()}
    with refused("INVALID_EDIT", "merge the two"):
        node.set_label(topic_id=ids["baking"], label="brewing")
    node.set_label(topic_id=ids["baking"], label="bread")
    node.move_topic(topic_id=ids["genetics"], parent_id=ids["food"])
    node.merge_topics(ids=[ids["food"]], into_id=ids["sport"])
    before = made_shape(node)
    assert [it.label for it in node.topics().values()].count("other") == 1
    later = node.learn(documents(60, ["area", "subject"], prefix="later"))
    paths = {subject_of(it): labels(it)[:2] for it in later}
    assert (paths["baking"], paths["genetics"]) == (["sport", "bread"], ["sport", "genetics"])
    assert made_shape(node) == before
    node.create_topics(topics=[{"names": ["food"]}])
    [result] = node.learn([{"id": "again", "text": "flour", "teach": ["food"]}])
    assert labels(result)[0] == "food"


def test_nonsense_is_refused_and_changes_nothing(reference):
    node = reference.create(depth=3, themes=False, ignore_passages=False)
    node.learn(documents(450))
    leaf = leaves_by_subject(node)["baking"]
    branch, before = shape(node)[leaf], node.stats()
    for call, fields, message in (
        (node.merge_topics, {"ids": [leaf], "into_id": leaf}, "at least one other"),
        (node.merge_topics, {"ids": [leaf], "into_id": branch}, "of one level"),
        (node.move_topic, {"topic_id": branch, "parent_id": leaf}, "keeps its level"),
        (node.move_topic, {"topic_id": 1, "parent_id": leaf}, "root cannot"),
        (node.split_topic, {"topic_id": branch}, "no leaf"),
        (node.split_topic, {"topic_id": leaf, "word": "racket"}, "no document of it uses"),
        (node.open_topic, {"topic_id": leaf}, "no hidden parts"),
        (node.teach, {"ids": ["a"], "topic_id": 1}, "under the root"),
        (node.teach, {"ids": ["a"]}, "either name a topic"),
        (node.create_topics, {"topics": [{"names": ["a"]}, {"names": [" "]}]}, "needs a name"),
        (node.create_topics, {"topics": [{"names": ["a"], "parent_id": leaf}]}, "greater depth"),
        (node.create_topics, {"topics": [{"names": ["a"], "words": ["the"]}]}, "no word"),
    ):
        with refused("INVALID_EDIT", message):
            call(**fields)
    with refused("TOPIC_NOT_FOUND"):
        node.lock_topic(topic_id=999)
    assert (node.stats().revision, node.digest()) == (before.revision, before.digest)


def random_call(node, generator, step, dimensions):
    topics, pick = list(node.topics().values()), generator.choice
    one = pick(topics)
    peer = pick([it for it in topics if it.level == one.level])
    ids = generator.choices(node.ids() or ["none"], k=pick([1, 5, 40]))
    new = documents(25, pick([[], [], ["area"], ["subject"]]), prefix=str(step % 20), seed=step)
    for document in new:
        document["text"] *= generator.random() > 0.1
        document["vector"] = [generator.randrange(3) for _ in range(dimensions)]
    return pick(
        [
            *[("ingest", {"documents": new})] * 4,
            ("delete_documents", {"ids": pick([ids, node.ids(topic_id=one.topic_id)])}),
            ("refine", {"steps": 5}),
            ("teach", {"ids": ids, "topic_id": one.topic_id}),
            ("teach", {"ids": ids, "forget": True}),
            (
                "create_topics",
                {"topics": [{"parent_id": one.topic_id, "names": [pick("ab")], "words": ["hops"]}]},
            ),
            ("merge_topics", {"ids": [one.topic_id], "into_id": peer.topic_id}),
            ("merge_topics", {"ids": [pick(range(9))], "into_id": pick(range(9)), "themes": True}),
            ("move_topic", {"topic_id": one.topic_id, "parent_id": peer.parent_id}),
            ("split_topic", {"topic_id": one.topic_id, "word": pick(["", "today"])}),
            ("lock_topic", {"topic_id": one.topic_id, "unlock": pick([False, True, True])}),
            ("set_label", {"topic_id": one.topic_id, "label": pick(["", "a", "food"])}),
            (
                "update_collection",
                {
                    "taught_only": pick([False, True]),
                    "max_leaves": pick([2, 20]),
                    "add_stop_words": [pick(["orbit", "hops", "week"])],
                },
            ),
        ]
    )


def walk(open_node, folder, seed, steps):
    """One engine goes straight on. The other goes on from its own snapshot after each call."""
    generator, dimensions = random.Random(seed), seed % 2 * 4
    straight, restarted = (open_node(str(folder / f"{seed}{it}.db")) for it in "ab")
    for node in straight, restarted:
        node.create(depth=2 + seed % 3, dimensions=dimensions, ignore_passages=seed % 4 == 0)
    for step in range(steps):
        call, fields = random_call(straight, generator, step, dimensions)
        for node in straight, restarted:
            with suppress(TopicTreeError):
                getattr(node, call)(**fields)
        assert restarted.placements() == straight.placements(), (step, call)
        restarted.upload(restarted.download(), collection=f"c{step}")
        restarted.delete_collection()
        restarted.collection = f"c{step}"
        assert restarted.digest() == straight.digest(), (step, call)
    digest = straight.digest()
    straight.crash()
    assert open_node(straight.url).digest() == digest


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_is_repeated_by_snapshots_and_the_log(open_node, tmp_path, seed):
    walk(open_node, tmp_path, seed, steps=20)
