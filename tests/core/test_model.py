"""The model as a state machine: exact counts, and one result whatever the circumstances."""

import gc
import itertools
import random

import pytest

from tests.core.streams import learn, planted, planted_bag, reloaded, resize
from topictree_core import Document, Model, Settings, pack_bag, unpack_bag
from topictree_core.sections import Sections
from topictree_core.themes import visit
from topictree_core.tree import scoring
from topictree_core.tree.stream import dividing

SUBJECTS = list(itertools.product(range(4), range(3)))


def play(settings, *, batch=1000, threads=2, between=lambda model: model, operations=900):
    """A seeded run of every kind of change. `between` gets the model after each batch."""
    generator = random.Random(settings.seed)
    model, slots, arrivals = Model(settings, threads), [], []
    for step in range(operations):
        draw = generator.random()
        if draw < 0.3 and slots:
            model.stage_delete(slots.pop(generator.randrange(len(slots))))
        if draw > 0.15:
            subject = generator.choice(SUBJECTS[: 3 + step // 60])
            bag = planted_bag(generator, subject, generator.choice([0, 3, 30, 30, 30, 900]))
            slots.append(model.stage_add(Document(bag, generator.choice("abc"))))
        if draw > 0.97:
            model.stage_refine()
        if step % batch == 0 or step in (500, 700):
            arrivals += model.run().arrivals
            model = between(model)
        if step == 500:
            model.remove_words(["wx1", "wx2", "w0x1", "w1_1x1"])
        if step == 700:
            resize(model, 0.3, 4)
    arrivals += model.run().arrivals
    return model.digest(), arrivals, model.locate(slots), model.topics(), model.themes()


def recounted(model):
    """Snapshots hold assignments and no counts, and the digest covers every count."""
    copy = reloaded(model)
    assert copy.digest() == model.digest()
    return copy


@pytest.mark.parametrize(("seed", "depth"), [(0, 3), (1, 2), (2, 4), (3, 6)])
def test_a_recount_matches_at_any_moment_and_goes_on_alike(seed, depth):
    settings = Settings(seed=seed, depth=depth, variable_depth=seed > 1, themes_by_source=seed == 1)
    assert play(settings, batch=11, between=recounted) == play(settings)


@pytest.mark.parametrize(("batch", "threads"), [(1, 1), (1, 2), (64, 1)])
def test_batches_and_threads_do_not_matter(batch, threads):
    assert play(Settings(), batch=batch, threads=threads) == play(Settings())


def test_the_corpus_may_grow_while_the_models_are_at_work():
    def learned(threads):
        model, generator = Model(Settings(), threads), random.Random(0)
        for number in range(3000):
            new = {f"new{number}x{it}": 1 for it in range(generator.choice([1, 1, 200]))}
            model.stage_add(Document(pack_bag({"common": 9, **new})))
        return model.run(), model.digest()

    assert learned(2) == learned(1)


def test_a_document_may_be_taught_as_it_is_staged():
    def learned(threads):
        model = Model(Settings(), threads)
        bags, _ = planted(600, SUBJECTS)
        learn(model, bags[:300])
        topic_id = model.topics()[1].topic_id
        for number, bag in enumerate(bags[300:]):
            slot = model.stage_add(Document(bag))
            if number % 100 == 50:
                model.steering.expect(slot, topic_id, 1)
        return model.run(), model.digest()

    assert learned(2) == learned(1)


def test_a_model_may_be_dropped_while_its_threads_are_at_work():
    for _ in range(20):
        model = Model(Settings())
        for bag in planted(20, SUBJECTS, seed=1)[0]:
            model.stage_add(Document(bag))
        circle = [model]
        circle.append(circle)
        del model, circle
        gc.collect()


def test_a_label_does_not_depend_on_earlier_questions():
    """What a label was found in is kept for the next, and a new copy has kept nothing."""

    def compared(model):
        ids = model.topic_ids()
        assert ids == {topic.topic_id for topic in model.topics()}
        assert model.topic_labels(ids, repr) == reloaded(model).topic_labels(ids, repr)
        return model

    play(Settings(), batch=25, between=compared)
    model, generator = Model(Settings(themes=False)), random.Random(0)
    learn(model, [planted_bag(generator, subject) for subject in SUBJECTS * 20])
    for _ in range(20):
        learn(compared(model), [planted_bag(generator, SUBJECTS[0])])
    labels = compared(model).topic_labels(model.topic_ids() - {1})
    model.remove_words(text.replace(",", "").split()[0] for text, _ in labels.values())
    compared(model)


def test_every_kernel_gives_the_same_bits():
    runs = []
    for kernel in range(3):  # The default comes last, and so stays in use.
        scoring.use_kernel(kernel)
        visit.use_kernel(kernel)
        dividing.use_kernel(kernel)
        runs.append(play(Settings()))
    assert runs == [play(Settings())] * len(runs)


def test_every_cpu_gives_the_same_bits():
    """Recorded on x86-64. If a change to a sampler moves it, raise SAMPLER_VERSION too."""
    assert play(Settings())[0] == "4b5622cc2a342c61e636db7b06f65b52"


def test_another_seed_gives_another_digest():
    bags, _ = planted(100, SUBJECTS)
    models = [Model(Settings(seed=seed)) for seed in (0, 1)]
    for model in models:
        learn(model, bags)
    assert models[0].digest() != models[1].digest()


def test_asking_changes_nothing_and_a_batch_answers_as_its_parts_do():
    bags = [*planted(5, SUBJECTS, seed=9)[0], pack_bag({"unheard": 2}), b""]
    questions = list(map(Document, bags))

    def ask(model):
        assert model.classify(questions) == [model.classify([it])[0] for it in questions]
        for topic in model.topics():
            model.topic_labels([topic.topic_id])
            model.typical_of_topic(topic.topic_id, 3)
        model.theme_labels(theme.theme_id for theme in model.themes())
        return model

    assert play(Settings(), batch=50, between=ask) == play(Settings())


def test_shown_words_do_not_depend_on_earlier_questions():
    def words(model):
        return [model.topic_words(topic.topic_id, 20) for topic in model.topics()]

    def compare(model):
        assert words(model) == words(reloaded(model))
        return model

    play(Settings(themes=False), batch=40, between=compare)


def test_deleting_everything_leaves_no_word_topic_or_theme():
    model = Model(Settings())
    slots, _ = learn(model, planted(400, SUBJECTS)[0])
    for slot in slots:
        model.stage_delete(slot)
    model.run()
    assert (model.vocabulary_size, len(model.topics()), model.themes()) == (0, 1, [])
    assert model.topic_words(1, 10) == []
    with pytest.raises(KeyError):
        model.locate(slots[:1])


def test_a_snapshot_that_lacks_assignments_is_refused():
    model = Model(Settings())
    learn(model, planted(100, SUBJECTS)[0])
    corpus = "corpus", "corpus.words", "corpus.documents"
    tree = "tree", "tree.topics", "tree.homes"
    for lacking in *corpus, *tree, "themes", "themes.seats", "themes.ids":
        with pytest.raises(ValueError, match="malformed"):
            Model.load(Sections(it for it in model.save() if it.name != lacking))


def test_the_digest_covers_names():
    model = Model(Settings())
    learn(model, planted(100, SUBJECTS)[0])
    topic_id, theme_id = model.topics()[-1].topic_id, model.themes()[0].theme_id
    digests = [model.digest()]
    for name, subject_id in (model.name_topic, topic_id), (model.name_theme, theme_id):
        for text in "one", "two", "":
            name(subject_id, text)
            digests.append(recounted(model).digest())
    assert len(set(digests)) == 5
    assert digests[0] == digests[3] == digests[6]


def test_the_digest_covers_the_names_of_sources():
    digests = set()
    for source in "mail", "chat":
        model = Model(Settings(themes_by_source=True))
        model.stage_add(Document(pack_bag({"parcel": 1}), source=source))
        model.run()
        digests |= {model.digest(), recounted(model).digest()}
    assert len(digests) == 2


def test_a_bag_keeps_its_words_in_order_and_refuses_what_it_cannot_hold():
    counts = {"zebra": 2, "été": 1, "東京": 300}
    assert list(unpack_bag(pack_bag(counts)).items()) == list(counts.items())
    for bad in {"": 1}, {"x" * 256: 1}, {"a": 0}, {"a": 40_000, "b": 40_000}:
        with pytest.raises(ValueError, match="word"):
            pack_bag(bad)
    with pytest.raises(ValueError, match="malformed"):
        unpack_bag(pack_bag(counts)[:-1])
