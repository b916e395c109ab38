"""What is particular to Redis: its addresses, its configuration and its ways of failing."""

import traceback
from contextlib import closing

import pytest

from tests.support.certificates import Certificates
from tests.support.redis import RedisServer, replicated_redis
from tests.support.relay import Relay
from tests.support.waiting import eventually, free_port
from topictree.store import FullError, UnavailableError, UnsuitableError, open_store


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def writable(store):
    log = store.create("tickets", b"one")
    return log, log.acquire("")


def round_trip(url):
    with closing(open_store(url)) as store:
        assert store.create("tickets", b"one").read(1) == [b"one"]
        return store.description


def told(url, kind):
    with pytest.raises(kind) as failure:
        open_store(url)
    return "".join(traceback.format_exception(failure.value))


def test_a_unix_socket_with_a_password_and_a_database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unix")  # The path of a socket must be short.
    with RedisServer(folder, unixsocket=folder / "s", requirepass="open/sesame") as redis:
        assert round_trip(f"unix://:open%2Fsesame@{folder}/s?db=3") == f"unix://{folder}/s"
        assert list(redis.client.info("keyspace")) == ["db3"]
        assert "password" in (message := told(f"unix://:guess@{folder}/s", UnavailableError))
        assert "guess" not in message


def test_the_documented_permissions_are_enough(redis, caplog):
    rules = "~topictree:* +@read +@write +eval +info +time +select +wait +bgrewriteaof +bgsave"
    redis.client.execute_command("ACL", "SETUSER", "trees", "on", ">sesame", *rules.split())
    with closing(open_store(f"redis://trees:sesame@127.0.0.1:{redis.port}/2")) as store:
        store.check()
        log, lease = writable(store)
        log.append(lease, 2, log.read(1))
        log.put_chunk(lease, "s", 0, b"chunk")
        log.publish(lease, "s", b"manifest")
        log.trim(lease, 1)
        log.scrub()
        log.delete()
        assert store.names() == []
    assert not caplog.text
    # redis-py offers its own name, and does not mind being refused.
    assert {denial["object"] for denial in redis.client.acl_log()} <= {"client|setinfo"}


def test_sentinels_have_a_password_of_their_own(redis, tmp_path):
    lines = [f"sentinel monitor trees 127.0.0.1 {redis.port} 1"]
    with RedisServer(tmp_path / "s", sentinel_lines=lines, requirepass="ses+ame") as sentinel:
        url = f"redis+sentinel://127.0.0.1:{sentinel.port}/trees?sentinel_password="
        round_trip(f"{url}ses+ame")
        open_store(f"{url}ses%2Bame").close()
        assert "sentinel_password" in (message := told(f"{url}guess", UnavailableError))
        assert "guess" not in message
        plain = f"redis://:ses+ame@127.0.0.1:{sentinel.port}"
        assert "use redis+sentinel://" in told(plain, UnsuitableError)


def test_tls_checks_the_server_and_shows_a_certificate(tmp_path):
    pem, port = Certificates(tmp_path), free_port()
    settings = {"tls_cert_file": pem.cert, "tls_key_file": pem.key, "tls_ca_cert_file": pem.ca}
    with RedisServer(tmp_path, tls_port=port, **settings):
        url = f"rediss://127.0.0.1:{port}?ssl_certfile={pem.cert}&ssl_keyfile={pem.key}"
        assert "certificate verify failed" in told(url, UnavailableError)
        round_trip(f"{url}&ssl_ca_certs={pem.ca}")


@pytest.mark.parametrize(
    "url",
    [
        "redis://:sesame/x@{place}",
        "redis://:sesame?x@{place}",
        "redis://:sesame#x@{place}",
        "redis://{place}/sesame",
        "redis://{place}?sesame",
        "redis://{place}?replicas=sesame",
        "redis://{place}?ssl_ca_certs=sesame",
        "rediss://{place}?ssl_strict=sesame",
        "rediss://{place}?ssl_server_name=.sesame",
        "redis://{place}?prefix={{sesame}}",
        "redis://:sesame@{place},{place}",
        "redis+sentinel://:sesame@{place}",
        "redis+cluster://:sesame@{place}/1",
        "redis:/:sesame@{place}",
        "postgres://me:sesame@{place}",
    ],
)
def test_a_bad_url_is_refused_without_its_password(shared_redis, url):
    url = url.format(place=f"127.0.0.1:{shared_redis.port}")
    assert "sesame" not in told(url, UnsuitableError)


def test_a_redis_that_evicts_is_refused_at_the_start_and_later(redis):
    redis.client.config_set("maxmemory-policy", "volatile-lru")
    with closing(open_store(redis.url)) as store:
        log, lease = writable(store)
        assert {redis.client.ttl(key) for key in redis.client.scan_iter()} == {-1}
        redis.client.config_set("maxmemory-policy", "allkeys-lru")
        for write in store.check, lambda: log.append(lease, 2, [b"two"]):
            with pytest.raises(UnavailableError, match="noeviction"):
                write()
    assert "noeviction" in told(redis.url, UnsuitableError)


def test_a_redis_that_does_not_persist_is_refused_unless_the_url_allows_for_it(redis):
    redis.client.config_set("appendonly", "no")
    for url in redis.url, f"{redis.url}?accept_loss=0&replicas=0":
        message = told(url, UnsuitableError)
        assert all(it in message for it in ("appendonly yes", "replicas=1", "accept_loss=1"))
    assert not redis.client.keys()
    open_store(f"{redis.url}?replicas=1").close()
    round_trip(f"{redis.url}?accept_loss=1")


def test_the_log_stops_short_of_the_memory_that_a_snapshot_needs(redis):
    redis.client.config_set("maxmemory", "16mb")
    with closing(open_store(redis.url)) as store:
        log, lease = writable(store)
        with pytest.raises(FullError):
            for sequence in range(2, 200):
                log.append(lease, sequence, [bytes(100_000)])
        with pytest.raises(FullError):
            store.check()
        log.put_chunk(lease, "s", 0, bytes(1_000_000))
        redis.client.config_set("maxmemory", "8mb")
        with pytest.raises(FullError):
            log.put_chunk(lease, "s", 1, b"more")
        log.publish(lease, "s", b"manifest")
        log.trim(lease, log.renew(lease).last)
        log.append(lease, sequence, [bytes(100_000)])
        store.check()


def test_an_append_waits_for_its_replica(tmp_path):
    with (
        replicated_redis(tmp_path) as (primary, replica),
        closing(open_store(f"{primary.url}?replicas=1&timeout=1.5")) as store,
    ):
        log, lease = writable(store)
        replica.pause()
        with pytest.raises(UnavailableError, match="enough replicas"):
            log.append(lease, 2, [b"two"])
        replica.resume()
        eventually(lambda: log.append(lease, 2, [b"two"]) is None, ignoring=UnavailableError)
        assert replica.client.lrange("topictree:{tickets}:log", 0, -1) == [b"one", b"two"]
        replica.kill()
        with pytest.raises(UnavailableError, match="fewer replicas"):
            eventually(store.check)


def test_an_address_that_moves_to_a_new_primary_is_followed(tmp_path):
    with (
        replicated_redis(tmp_path) as (old, new),
        Relay(old.port) as name,
        closing(open_store(f"redis://127.0.0.1:{name.port}")) as store,
    ):
        log, lease = writable(store)
        eventually(lambda: new.client.hget("topictree:{tickets}:state", "token"))
        new.client.replicaof("NO", "ONE")
        old.client.replicaof("127.0.0.1", new.port)
        eventually(lambda: old.client.info()["master_link_status"] == "up")
        for call in log.head, lambda: log.append(lease, 2, [b"two"]):
            with pytest.raises(UnavailableError, match="is a replica"):
                call()
        name.target_port = new.port
        log.append(lease, 2, [b"two"])
        assert new.client.llen("topictree:{tickets}:log") == 2


def test_waiting_for_fsync_works_where_redis_can_and_is_refused_elsewhere(redis):
    url = f"{redis.url}?fsync=1&timeout=30"
    if has_waitaof(redis):
        with closing(open_store(url)) as store:
            log, lease = writable(store)
            redis.client.config_resetstat()
            log.append(lease, 2, [b"two"])
        assert redis.client.info("commandstats")["cmdstat_waitaof"]["calls"] == 1
        redis.client.config_set("appendonly", "no")
    assert "7.2 or later with appendonly yes" in told(url, UnsuitableError)


def has_waitaof(redis):
    return not redis.client.info()["redis_version"].startswith("7.0.")


def test_scrubbing_takes_trimmed_entries_out_of_both_kinds_of_file(redis):
    def on_disk():
        files = [*redis.folder.glob("appendonlydir/*"), *redis.folder.glob("*.rdb")]
        return {file.suffix for file in files if b"zqxjkv" in file.read_bytes()}

    with closing(open_store(f"{redis.url}?timeout=30")) as store:
        log, lease = writable(store)
        log.append(lease, 2, [b"zqxjkv", b"kept"])
        redis.client.save()
        assert on_disk() == {".aof", ".rdb"}
        redis.client.config_set("rdb-key-save-delay", 100_000)
        redis.client.bgsave()  # It is still copying the entry when that is trimmed.
        redis.client.config_set("rdb-key-save-delay", 0)
        log.trim(lease, 2)
        log.scrub()
        assert not on_disk()


def test_scrubbing_fails_while_redis_stays_busy_with_the_older_data(redis):
    with closing(open_store(f"{redis.url}?timeout=1")) as store:
        log, _ = writable(store)
        redis.client.config_set("rdb-key-save-delay", 30_000_000)
        redis.client.bgsave()
        with pytest.raises(UnavailableError, match="purge again"):
            log.scrub()
        redis.client.flushall()  # This ends the save.
