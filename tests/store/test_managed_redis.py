"""A Redis that forbids some commands either works, or is refused at the start."""

import re
from contextlib import closing

import pytest
from redis import Redis, ResponseError

import topictree
from tests.support.managed_redis import ManagedRedis
from tests.support.redis import RedisServer
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree.store import FullError, UnavailableError, UnsuitableError, open_store
from topictree.store.redis import scripts


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def test_the_main_job_needs_no_info_in_a_script_and_no_script_without_a_key(redis):
    with ManagedRedis(redis) as managed:
        with Redis.from_url(managed.url, protocol=2) as plain:
            for forbidden in ("return 1", 0), ("return redis.call('INFO')", 1, "key"):
                with pytest.raises(ResponseError, match=r"not (allowed|supported)"):
                    plain.eval(*forbidden)
        with closing(open_store(managed.url)) as store:
            store.check()
        assert redis.client.keys() == []
        with topictree.open(managed.url) as client:
            client.ingest(planted_documents(40))
            client.create_snapshot()
            client.ingest(planted_documents(10, prefix="later"))
            digest = client.stats().digest
        with topictree.open(managed.url) as client:
            assert (client.stats().document_count, client.stats().digest) == (50, digest)


def test_a_turn_to_eviction_stops_appends_with_no_health_check_to_find_it(redis):
    with ManagedRedis(redis) as managed, closing(open_store(managed.url)) as store:
        log = store.create("tickets", b"one")
        lease = log.acquire("")
        redis.client.config_set("maxmemory-policy", "allkeys-lru")
        with pytest.raises(UnavailableError, match="noeviction"):
            eventually(lambda: log.append(lease, log.head().last + 1, [b"more"]), seconds=10)
        log.append(lease, 1, [b"one"])  # A repeat stores nothing, so it is still confirmed.


def test_a_limit_that_info_hides_still_holds(redis, caplog):
    redis.client.config_set("maxmemory", "4mb")
    with (
        ManagedRedis(redis, hidden=["maxmemory", "used_memory"]) as managed,
        closing(open_store(managed.url)) as store,
    ):
        assert "does not tell its eviction policy" in caplog.text
        log = store.create("tickets", b"one")
        lease = log.acquire("")
        with pytest.raises(FullError):
            for sequence in range(2, 100):
                log.append(lease, sequence, [bytes(100_000)])
        assert log.renew(lease).last == sequence - 1
        log.trim(lease, sequence)
        log.append(lease, sequence, [b"fits"])


def test_each_command_that_a_script_uses_is_tried_at_the_start(redis):
    lua = "".join(text for text in vars(scripts).values() if isinstance(text, str))
    used = set(re.findall(r"redis\.p?call\('(\w+)'", lua))
    assert {"TIME", "RPUSH"} < used
    for command in sorted(used):
        with (
            ManagedRedis(redis, in_scripts=[command]) as managed,
            pytest.raises(UnsuitableError, match=f"does not allow {command} in a script"),
        ):
            open_store(managed.url)
    assert redis.client.keys() == []


@pytest.mark.parametrize("command", ["EVAL", "INFO", "WAIT"])
def test_a_missing_command_is_named_at_the_start(shared_redis, command):
    with (
        ManagedRedis(shared_redis, unknown=[command]) as managed,
        pytest.raises(UnsuitableError, match=f"does not allow {command},"),
    ):
        open_store(f"{managed.url}?replicas=1")


@pytest.mark.parametrize(
    ("rules", "named"), [("~* +@all -rpush", "RPUSH in a script"), ("~other:* +@all", "EVAL")]
)
def test_a_missing_permission_is_named_at_the_start(redis, rules, named):
    redis.client.execute_command("ACL", "SETUSER", "trees", "on", ">sesame", *rules.split())
    with pytest.raises(UnsuitableError, match=f"does not allow {named}"):
        open_store(f"redis://trees:sesame@127.0.0.1:{redis.port}")


def test_a_redis_that_takes_no_writes_for_now_is_opened_and_read(redis):
    with closing(open_store(redis.url)) as store:
        store.create("tickets", b"one")
    for setting, value in ("min-replicas-to-write", 1), ("maxmemory", 1):
        redis.client.config_set(setting, value)
        with closing(open_store(redis.url)) as store:
            assert store.open("tickets").read(1) == [b"one"]
            with pytest.raises(UnavailableError):
                store.check()
        redis.client.config_set(setting, 0)
