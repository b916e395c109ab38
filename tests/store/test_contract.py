"""What every store promises, run against each kind."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.redis import cluster_redis
from tests.support.waiting import eventually
from topictree import store as stores
from topictree.store import Head, open_store
from topictree.store.base import READ_BYTES, READ_ENTRIES


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with cluster_redis(tmp_path_factory.mktemp("cluster")) as (url, _):
        yield url


@pytest.fixture
def cluster_url(cluster):
    return f"{cluster}?prefix={uuid.uuid4().hex}&timeout=30"


@pytest.fixture(params=["sqlite", "redis", "cluster"])
def store_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def store(store_url):
    with closing(open_store(store_url)) as opened:
        yield opened


@pytest.fixture
def log(store):
    return store.create("tickets", b"one")


@pytest.fixture
def lease(log):
    return log.acquire("first:1")


def test_a_collection_is_created_once_and_seen_by_other_connections(store, store_url, log):
    with pytest.raises(stores.ExistsError):
        store.create("tickets", b"other")
    with closing(open_store(store_url)) as other:
        other.check()
        assert other.names() == ["tickets"]
        assert other.open("tickets").incarnation == log.incarnation
        assert other.open("tickets").read(1) == [b"one"]
        assert other.open("tickets").head() == Head(1, 1, None)
        with pytest.raises(stores.MissingError):
            other.open("Tickets")


def test_a_recreated_collection_is_not_mistaken_for_the_old_one(store, log, lease):
    log.put_chunk(lease, "s", 0, b"chunk")
    log.publish(lease, "s", b"manifest")
    log.delete()
    assert store.names() == []
    fresh = store.create("tickets", b"anew")
    for call in (log.head, log.delete, log.manifests, lambda: log.append(lease, 2, [b"two"])):
        with pytest.raises(stores.MissingError):
            call()
    assert (fresh.read(1), fresh.manifests(), fresh.get_chunk("s", 0)) == ([b"anew"], {}, None)


def test_no_name_reaches_another_collection(store):
    names = ["a", "a}:log", "{a}", "%7Ba%7D", "a:state", "*", "../a", "a'; --", "名前", "names"]
    for name in names:
        store.create(name, name.encode())
    assert store.names() == sorted(names)
    for name in names:
        assert store.open(name).read(1) == [name.encode()]
        store.open(name).delete()


def test_an_append_can_be_repeated_and_extended(log, lease):
    log.append(lease, 2, [b"two", b"\0\xff"])
    log.append(lease, 2, [b"two", b"\0\xff"])
    log.append(lease, 3, [b"\0\xff", b""])
    log.append(lease, 2, [b"two"])
    assert log.read(1) == [b"one", b"two", b"\0\xff", b""]
    assert log.read(5) == log.read(9) == []


@pytest.mark.parametrize(("sequence", "entries"), [(3, [b"gap"]), (1, [b"other", b"two"])])
def test_an_append_that_does_not_continue_the_log_writes_nothing(log, lease, sequence, entries):
    with pytest.raises(stores.OutOfSequenceError) as refusal:
        log.append(lease, sequence, entries)
    assert refusal.value.last == 1
    assert log.read(1) == [b"one"]


def test_reads_are_bounded(log, lease):
    log.append(lease, 2, [bytes(READ_BYTES // 2)] * 3 + [b"small"] * 9000)
    assert len(log.read(2)) == 2
    assert len(log.read(5)) == READ_ENTRIES


def test_numbering_goes_on_after_a_trim(log, lease):
    log.append(lease, 2, [b"two", b"three"])
    log.trim(lease, 2)
    log.trim(lease, 1)
    assert log.read(3) == [b"three"]
    with pytest.raises(stores.TrimmedError) as refusal:
        log.read(2)
    assert refusal.value.first == 3
    log.trim(lease, 100)
    assert log.renew(lease) == Head(4, 3, "first:1")
    log.append(lease, 4, [b"four"])
    assert log.read(4) == [b"four"]


def test_of_many_contenders_one_gets_the_lease(log):
    def contend(number):
        try:
            log.acquire(f"server:{number}")
        except stores.LeaseHeldError as held:
            return held.address
        return f"server:{number}"

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(contend, range(8)))) == 1


def test_a_released_lease_lets_the_next_writer_in(log):
    lease = log.acquire("")
    with pytest.raises(stores.LeaseHeldError):
        log.acquire("")
    log.release(lease)
    assert log.head().writer is None
    log.acquire("second:2")
    assert log.head().writer == "second:2"


def test_a_restarted_writer_is_back_at_once_and_its_past_self_can_write_nothing(log, lease):
    log.publish(lease, "kept", b"manifest")
    successor = log.acquire("first:1")
    for write, *arguments in [
        (log.append, 2, [b"two"]),
        (log.trim, 1),
        (log.put_chunk, "s", 0, b"chunk"),
        (log.publish, "s", b"manifest"),
        (log.delete_snapshot, "kept"),
        (log.renew,),
        (log.release,),
    ]:
        with pytest.raises(stores.FencedError):
            write(lease, *arguments)
    assert log.renew(successor) == Head(1, 1, "first:1")
    assert (log.manifests(), log.get_chunk("s", 0)) == ({"kept": b"manifest"}, None)


def test_a_lapsed_lease_is_good_until_it_is_taken(sqlite_url, redis_url):
    with closing(open_store(sqlite_url)) as file, closing(open_store(redis_url)) as redis:
        logs = [store.create(name, b"one") for store in (file, redis) for name in ("kept", "taken")]
        leases = {log: log.acquire("first:1") for log in logs}
        eventually(lambda: all(log.head().writer is None for log in logs))
        for log in logs[0::2]:
            log.append(leases[log], 2, [b"two"])
            assert log.head() == Head(1, 2, "first:1")
        for log in logs[1::2]:
            log.acquire("second:2")
            with pytest.raises(stores.FencedError):
                log.append(leases[log], 2, [b"two"])


def test_a_snapshot_appears_when_published_and_goes_whole(log, lease):
    for snapshot in ("s", "0:s"):
        log.put_chunk(lease, snapshot, 0, b"first of " + snapshot.encode())
        log.put_chunk(lease, snapshot, 1, bytes(stores.CHUNK_BYTES))
    assert log.manifests() == {}
    log.publish(lease, "s", b"draft")
    log.publish(lease, "s", b"manifest")
    log.publish(lease, "0:s", b"other")
    assert log.manifests() == {"s": b"manifest", "0:s": b"other"}
    assert log.get_chunk("s", 1) == bytes(stores.CHUNK_BYTES)
    log.delete_snapshot(lease, "s")
    assert log.manifests() == {"0:s": b"other"}
    assert (log.get_chunk("s", 0), log.get_chunk("0:s", 0)) == (None, b"first of 0:s")


def test_a_new_writer_discards_an_unfinished_snapshot(log, lease):
    log.put_chunk(lease, "whole", 0, b"kept")
    log.publish(lease, "whole", b"manifest")
    log.put_chunk(lease, "half", 0, b"dropped")
    log.acquire("first:1")
    assert (log.get_chunk("whole", 0), log.get_chunk("half", 0)) == (b"kept", None)


def test_heartbeats_give_each_sessions_last_note(store):
    assert store.exchange_heartbeats("one", b"first \xff\n note") == {}
    assert store.exchange_heartbeats("two", b"other") == {"one": b"first \xff\n note"}
    store.exchange_heartbeats("one", b"second")
    for _ in range(2):
        assert store.exchange_heartbeats("reader", None) == {"one": b"second", "two": b"other"}


def test_the_head_names_the_session_that_has_the_lease(log):
    lease = log.acquire("first:1", "one")
    assert (log.head().lease, log.renew(lease).lease.session) == (lease, "one")
    log.release(lease)
    assert log.head().lease is None
