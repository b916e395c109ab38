from tests.engine.mail import FRAMES, framed, messages


def test_passages_are_listed_and_can_be_switched_off(shell):
    shell.client.ingest(framed(messages(30), FRAMES["short"]))
    assert shell("passages").stdout == "    30  Sent from my tablet\n"
    assert shell.json("passages") == {
        "passages": [{"text": "Sent from my tablet", "recent_count": 30}]
    }
    shell("collection update --no-ignore-passages")
    result = shell("passages")
    assert result.stdout == "No passages are being ignored.\n"
    assert "--ignore-passages" in result.stderr
