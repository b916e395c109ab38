from pathlib import Path


def test_phrases_patterns_and_kept_words(shell):
    Path("ignore.txt").write_text("kind regards\r\nacme\r\n")
    created = shell(
        "collection create --language en,de --keep-numbers --stop-words 'sent from my iphone'"
        " --stop-words-file ignore.txt --ignore-pattern 'ref\\d{2,4} \\w+'"
    )
    assert "is one phrase" in created.stderr
    assert "sent from my iphone, kind regards, acme" in created.stdout
    text = "iphone will show 403 der acme ref123 secret. Kind regards. Sent from my iPhone"
    shell("ingest -", input=text)
    shell("collection update --keep-words will,acme --remove-pattern 'ref\\d{2,4} \\w+'")
    shell("ingest -", input=f"{text}!")
    assert [it.word_count for it in shell.client.documents()] == [3, 7]


def test_ingest_passes_the_hint_at_a_language_on(shell):
    learned = shell("ingest -", input="No puedo entrar en mi cuenta desde ayer por la tarde")
    assert "--language en,es" in learned.stderr
