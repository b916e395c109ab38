"""Calls to a server with no client library between: no retries, no batching."""

import ssl
import urllib.error
import urllib.request

import grpc
from prometheus_client.parser import text_string_to_metric_families

from tests.support.text import planted_documents
from topictree import v1
from topictree.server.status import refusal_in
from topictree.v1.service_pb2_grpc import TopicTreeServiceStub

# Without a pool of its own, a channel would inherit another's wait to reconnect.
_OPTIONS = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]


def channel_to(server, *options):
    return grpc.insecure_channel(server.address, [*_OPTIONS, *options])


def stub_for(server, *options):
    return TopicTreeServiceStub(channel_to(server, *options))


def batch(count, *, collection="default", kind=v1.IngestRequest, prefix="doc", **options):
    documents = planted_documents(count, prefix=prefix, **options)
    return kind(collection=collection, request_id=prefix, documents=documents)


def refusal(call, *arguments, **options):
    """Return the error that a call, or reading its stream, ends with. None if it succeeds."""
    try:
        answer = call(*arguments, timeout=60, **options)
        if isinstance(answer, grpc.Call):
            list(answer)
    except grpc.RpcError as failure:
        if (error := refusal_in(failure)) is None:
            raise
        return error
    return None


def fetch(server, path, *, headers=None, tls: ssl.SSLContext | None = None):
    """Return the status and text of a page on the HTTP port."""
    url = f"{'https' if tls else 'http'}://{server.http_address}{path}"
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    try:
        with opener.open(urllib.request.Request(url, headers=headers or {}), timeout=60) as page:
            return page.status, page.read().decode()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read().decode()


def metric(server, name, **labels):
    """Return the sum of a metric's samples that have these labels."""
    families = text_string_to_metric_families(fetch(server, "/metrics")[1])
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )
