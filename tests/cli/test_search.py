from tests.support.text import planted_documents


def test_search_gives_what_the_client_finds_and_sums_it_up(shell):
    documents = planted_documents(90)
    for number, document in enumerate(documents):
        document["time"] = f"2024-0{3 - number % 3}-15"
        document["source"] = "mail" if number % 2 else "chat"
        document["text"] += " It is not working: error 403" if number < 60 else " error 404"
    shell.client.ingest(documents)
    query = '403 "not working"'
    found = list(shell.client.search_documents(query, source="mail", start_time="2024-02-01"))
    assert len(found) == 20 and [it.time.month for it in found] == [3] * 10 + [2] * 10
    lines = shell.objects(f"search '{query}' --source mail --since 2024-02-01")
    assert [it["id"] for it in lines] == [it.id for it in found]
    assert len(shell.objects("search error --count 3")) == 3

    summary = shell.json("search error 403 --summary --by month")
    assert [it["document_count"] for it in summary["periods"]] == [20, 20, 20]
    assert summary["document_count"] == sum(it.document_count for it in shell.client.search("403"))
    shown = shell("search error 403 --by month").stdout
    assert shown.startswith("60 documents") and "2024-03: 20" in shown and "and 40 more" in shown
    assert shell("search 405").stdout == "Nothing found\n"
    assert "needs vectors" in shell("search refund --by-meaning", status=1).stderr
