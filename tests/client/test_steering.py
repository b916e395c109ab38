"""Teaching and editing through each of the clients."""

import pandas as pd
import pytest

from topictree import Document, NewTopic, errors


def test_categories_come_from_documents_or_from_named_columns(client):
    frame = pd.DataFrame({"text": ["late parcel", "wrong invoice"], "queue": [7, None], "tag": "x"})
    taught, untaught = client.ingest(frame, teach=["queue", "tag"])
    client.ingest([Document("own", "lost parcel", teach="Post"), {"text": "card", "teach": "No"}])
    assert {it.label for it in client.tree() if it.taught} == {"7", "x", "Post"}
    stored = client.get([taught.id, untaught.id])
    assert [it.taught_topic_id for it in stored] == [taught.topic_id, 0]
    [refused] = client.ingest({"text": "card"}, teach="queue")
    assert "no field 'queue'" in refused.error.message


def test_each_edit_reaches_the_tree(client):
    late, lost = client.create_topics([NewTopic(["Post", "Late"]), NewTopic(["Post", "Lost"])])
    billing = client.create_topic("Billing", words=["invoice"])
    client.ingest([Document(n, text) for n, text in enumerate(["late parcel", "lost parcel"])])
    assert client.teach([0, 1, 2], late) == [True, True, False]
    new = client.split_topic(late, word="lost", name="Missing")
    client.merge_topics(new.topic_id, into=lost)
    client.move_topic(lost, billing)
    assert [step.label for step in client.get(1)[0].path[1:]] == ["Billing", "Lost"]
    with pytest.raises(errors.FailedPreconditionError, match=f"merged into topic {lost}"):
        client.label_topic(new.topic_id, "Too late", exact=True)
    client.lock_topic(billing)
    assert {it.topic_id for it in client.tree() if it.locked} == {billing, lost}
    client.unlock_topic()
    assert client.forget(1) == [True]
    assert not any(it.locked for it in client.tree())
    assert client.get(1)[0].taught_topic_id == 0
