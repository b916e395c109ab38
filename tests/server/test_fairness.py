"""No caller holds up another. Each test waits for an order of events, never for a time."""

import asyncio
import queue
import sys
import threading
from contextlib import closing

import grpc
import pytest

from tests.support.waiting import eventually
from tests.support.wire import batch, channel_to, metric, refusal, stub_for
from topictree import Client, errors, v1
from topictree.engine import Engine, Limits
from topictree.server.gateway import Gateway
from topictree.server.lanes import Lane
from topictree.server.methods import METHODS
from topictree.server.peers import Caller, Peers
from topictree.server.status import refusal_in
from topictree.store import open_store
from topictree.v1.service_pb2_grpc import TopicTreeServiceStub

ENDLESS = 10**9


def revision(stub):
    return stub.GetCollection(v1.GetCollectionRequest(), timeout=60).revision


def begin_endless_refine(stub):
    before = revision(stub)
    call = stub.Refine.future(v1.RefineRequest(steps=ENDLESS))
    eventually(lambda: revision(stub) > before)
    return call


def test_a_refine_lets_writes_pass_and_ends_with_its_caller_or_its_server(start_server, sqlite_url):
    server = start_server(sqlite_url, f"--limit=refine_steps={ENDLESS}")
    stub = stub_for(server)
    stub.Ingest(batch(50))
    call = begin_endless_refine(stub)
    assert stub.Ingest(batch(1, prefix="meanwhile"), timeout=60).results
    assert call.cancel()
    eventually(lambda: metric(server, "topictree_lane_bytes") == 0)
    first, second = (stub.Ingest(batch(1, prefix=name)).revision for name in "ab")
    assert second == first + 1

    call = begin_endless_refine(stub)
    assert server.stop() == 0
    assert refusal_in(call.exception()).reason == "SHUTTING_DOWN"

    server.start()
    call = begin_endless_refine(stub_for(server))
    server.kill()
    assert call.code() == grpc.StatusCode.UNAVAILABLE
    server.start()
    assert stub_for(server).Ingest(batch(1, prefix="after"), timeout=60).results


def test_the_client_goes_on_with_a_refine_that_outlasts_its_timeout(shared_server, monkeypatch):
    stub = stub_for(shared_server)
    start = stub.Ingest(batch(20, collection="outlasting")).revision
    with Client(shared_server.address, collection="outlasting") as client:
        transport, attempts = client._operations._caller, []
        call = transport.call

        async def unheard_at_first(method, request):
            answer = await call(method, request)
            attempts.append(method)
            if len(attempts) == 1:
                raise errors.DeadlineExceededError("", "no answer in time")
            return answer

        monkeypatch.setattr(transport, "call", unheard_at_first)
        assert client.refine(9) == 9
    assert stub.GetTree(v1.GetTreeRequest(collection="outlasting")).revision == start + 9


def waiting_at_most(seconds):
    """A launcher of a server whose reads wait so long for a revision."""
    change = f"import topictree.engine.queries.waiting as it; it.REVISION_WAIT_SECONDS = {seconds}"
    run = "import runpy; runpy.run_module('topictree', run_name='__main__')"
    return [sys.executable, "-c", f"{change}; {run}"]


def test_reads_that_wait_for_a_revision_hold_no_thread(start_server, sqlite_url):
    server = start_server(sqlite_url, launcher=waiting_at_most(600))
    stub = stub_for(server)
    reached = stub.Ingest(batch(20)).revision

    def ask(wanted):
        return stub.GetTree.future(v1.GetTreeRequest(min_revision=wanted))

    def held():
        return metric(server, "topictree_lane_bytes", lane="lookups") // (16 << 10)

    waiting = [ask(ENDLESS) for _ in range(100)]
    eventually(lambda: held() == len(waiting))
    soon = ask(reached + 1)
    assert ask(reached).result().topics
    stub.Ingest(batch(1, prefix="next"))
    assert soon.result().revision == reached + 1
    assert all(call.cancel() for call in waiting)  # None had ended.
    eventually(lambda: held() == 0)


def test_a_revision_that_never_comes_is_refused(start_server, sqlite_url):
    server = start_server(sqlite_url, launcher=waiting_at_most(0.01))
    stub = stub_for(server)
    stub.Ingest(batch(1))
    tree = stub.GetTree.future(v1.GetTreeRequest(min_revision=9))
    changes = v1.ListChangesRequest(after_revision=9)
    assert refusal(stub.ListChanges, changes).reason == "FULL_EXPORT_NEEDED"
    assert refusal_in(tree.exception()).reason == "REVISION_NOT_REACHED"


def test_slow_uploads_hold_up_no_other_call_on_their_connection(shared_server):
    request, later = batch(1, collection="proxied", prefix="slow"), queue.SimpleQueue()
    with channel_to(shared_server) as channel:
        stub, send = TopicTreeServiceStub(channel), channel.stream_unary(METHODS["Ingest"].path)
        uploads = [send.future(iter(later.get, None)) for _ in range(3)]
        try:
            for name in "ab":
                assert stub.Ingest(batch(1, collection="proxied", prefix=name), timeout=60).results
            for upload in uploads:
                assert not upload.done()
            later.put(request.SerializeToString())
            [done] = eventually(lambda: [upload for upload in uploads if upload.done()])
            assert v1.IngestResponse.FromString(done.result()).results[0].id == "slow-0"
        finally:
            for _ in uploads:
                later.put(None)


def test_stuck_collections_leave_threads_and_room_for_the_rest():
    go, begun = threading.Event(), []

    def stuck():
        begun.append(True)
        go.wait()

    async def main(lane):
        calls = [
            asyncio.create_task(lane.run(name, stuck, 0))
            for name in ("first", "second")
            for _ in range(30)
        ]
        await asyncio.sleep(0)
        with pytest.raises(errors.ResourceExhaustedError):
            lane.admit("first", 0)
        await asyncio.to_thread(eventually, lambda: len(begun) == 4 + 3)
        for call in calls:
            call.cancel()
        await asyncio.wait(calls)
        behind = asyncio.create_task(lane.run("first", lambda: "late", 0))
        assert await asyncio.wait_for(lane.run("third", lambda: "prompt", 0), 60) == "prompt"
        assert not behind.done()
        go.set()
        assert await behind == "late"
        await asyncio.to_thread(eventually, lambda: lane.queued_bytes == 0)
        assert len(begun) == 4 + 3  # What was abandoned while it waited was never begun.

    with closing(Lane("writes", threads=4, capacity_bytes=20 * (16 << 10))) as lane:
        try:
            asyncio.run(main(lane))
        finally:
            go.set()


def test_abandoned_writes_to_a_stuck_collection_hold_up_no_other(sqlite_url):
    async def main(engine):
        gateway = Gateway(engine, Limits(), Peers(None))

        def ingest(collection, prefix):
            request = batch(1, collection=collection, prefix=prefix)
            return asyncio.create_task(gateway.call(METHODS["Ingest"], request, 0, Caller("")))

        await ingest("stuck", "first")
        with engine._registry.find("stuck").writer().gate:
            abandoned = [ingest("stuck", str(number)) for number in range(300)]
            assert (await asyncio.wait_for(ingest("other", "a"), 60)).results
            for call in abandoned:
                call.cancel()
            await asyncio.wait(abandoned)
            assert (await asyncio.wait_for(ingest("other", "b"), 60)).results
        await gateway.close()

    with Engine(open_store(sqlite_url)) as engine:
        asyncio.run(main(engine))
        assert engine.get_tree(v1.GetTreeRequest(collection="stuck")).revision < 100
