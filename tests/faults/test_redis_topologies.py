"""Servers on Redis Sentinel and Redis Cluster."""

from contextlib import ExitStack

import pytest
import redis

from tests.support.redis import cluster_redis, sentinel_redis
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client
from topictree.errors import TopicTreeError


def test_a_sentinel_failover_loses_nothing_that_waited_for_the_replica(start_server, tmp_path):
    with sentinel_redis(tmp_path) as (url, primary, replica):
        server = start_server(f"{url}?replicas=1")
        with Client(server.address, timeout=120) as client:
            client.ingest(planted_documents(40, prefix="before"))
            primary.kill()
            # Sentinel hangs up on the clients of the replica that it promotes.
            eventually(
                lambda: replica.client.info()["role"] == "master", ignoring=redis.ConnectionError
            )
            # Writes need a replica again. Sentinel would see to it too, but only after a while.
            primary.start("--replicaof", "127.0.0.1", replica.port)
            client.ingest(planted_documents(40, prefix="after"))
            eventually(client.health)
            digest = client.stats().digest
            server.kill()
            server.start()
            assert (client.stats().document_count, client.stats().digest) == (80, digest)


def test_collections_spread_over_a_cluster_and_over_servers(start_server, tmp_path):
    with cluster_redis(tmp_path) as (url, nodes), ExitStack() as stack:
        servers = [start_server(url, "--collections", f"{area}-*") for area in ("eu", "us")]
        europe, america = (stack.enter_context(Client(server.address)) for server in servers)
        names = [f"eu-{number}" for number in range(6)]
        for name in names:
            europe.using(name).ingest(planted_documents(20))
            europe.using(name).create_snapshot()
        america.using("us-0").ingest(planted_documents(20))
        assert all(node.client.keys("*:state") for node in nodes)
        assert [one.name for one in america.collections()] == ["us-0"]
        with pytest.raises(TopicTreeError, match="serve"):
            america.using("eu-0").ingest(planted_documents(1))

        nodes[0].kill()
        eventually(lambda: not europe.health())
        nodes[0].start()
        for name in names:
            europe.using(name).ingest(planted_documents(40))
        digests = {europe.using(name).stats().digest for name in names}
        servers[0].kill()
        servers[0].start()
        assert {europe.using(name).stats().digest for name in names} == digests
        assert len(digests) == 1
