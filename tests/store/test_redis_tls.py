"""TLS to a Redis whose certificate does not suit its address, or Python's strict checks."""

import sys
from contextlib import closing

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from tests.support.certificates import Certificates
from tests.support.redis import RedisServer, in_working_cluster
from tests.support.waiting import eventually, free_port
from topictree.store import UnavailableError, open_store


def secure(pem, port):
    files = {"tls_cert_file": pem.cert, "tls_key_file": pem.key, "tls_ca_cert_file": pem.ca}
    return {"tls_port": port, "tls_auth_clients": "no", **files}


def works(url):
    with closing(open_store(url)) as store:
        store.check()
        log = store.create("tickets", b"one")
        assert log.read(1) == [b"one"]
        log.delete()


def refused(url, why):
    with pytest.raises(UnavailableError, match=why):
        open_store(url)


def needs_the_name(url, pem):
    refused(f"{url}?ssl_ca_certs={pem.ca}", "IP address mismatch.*ssl_server_name")
    refused(f"{url}?ssl_ca_certs={pem.ca}&ssl_server_name=other.test", "Hostname mismatch")
    refused(f"{url}?ssl_server_name=redis.test", "issuer|self.signed")
    works(f"{url}?ssl_ca_certs={pem.ca}&ssl_server_name=redis.test")


def test_a_sentinel_with_a_name_of_its_own_announces_an_address(tmp_path):
    pem, port, watching = Certificates(tmp_path, "redis.test"), free_port(), free_port()
    own = Certificates(tmp_path / "own", "localhost")
    pem.ca.write_text(pem.ca.read_text() + own.ca.read_text())
    own.ca = pem.ca
    watcher = secure(own, watching) | {"tls_replication": "yes"}
    lines = [f"sentinel monitor trees 127.0.0.1 {port} 1"]
    with (
        RedisServer(tmp_path, **secure(pem, port)),
        RedisServer(tmp_path / "sentinel", sentinel_lines=lines, **watcher),
    ):
        needs_the_name(f"rediss+sentinel://localhost:{watching}/trees", pem)


def test_a_cluster_announces_addresses(tmp_path):
    pem, port = Certificates(tmp_path, "redis.test"), free_port()
    cluster = {"cluster_enabled": "yes", "cluster_port": free_port(), "tls_cluster": "yes"}
    with RedisServer(
        tmp_path, cluster_announce_ip="127.0.0.1", **cluster, **secure(pem, port)
    ) as node:
        node.client.execute_command("CLUSTER ADDSLOTSRANGE", 0, 16383)
        eventually(lambda: in_working_cluster(node))
        needs_the_name(f"rediss+cluster://127.0.0.1:{port}", pem)


def drop_the_authoritys_identifier(pem):
    old = x509.load_pem_x509_certificate(pem.cert.read_bytes())
    new = x509.CertificateBuilder(
        *(old.issuer, old.subject, old.public_key(), old.serial_number),
        *(
            old.not_valid_before_utc.replace(tzinfo=None),
            old.not_valid_after_utc.replace(tzinfo=None),
        ),
        [it for it in old.extensions if not isinstance(it.value, x509.AuthorityKeyIdentifier)],
    )
    key = serialization.load_pem_private_key(pem.authority.private_key_pem.bytes(), None)
    pem.cert.write_bytes(new.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))


def test_strictness_can_be_given_up_and_the_other_checks_stay(tmp_path):
    pem, port = Certificates(tmp_path), free_port()
    drop_the_authoritys_identifier(pem)
    with RedisServer(tmp_path, **secure(pem, port)):
        url = f"rediss://127.0.0.1:{port}?ssl_ca_certs={pem.ca}"
        strict = url if sys.version_info >= (3, 13) else f"{url}&ssl_strict=1"
        refused(strict, "Authority Key Identifier.*ssl_strict=0")
        works(f"{url}&ssl_strict=0")
        refused(f"{url}&ssl_strict=0&ssl_server_name=other.test", "Hostname mismatch")
        Certificates(tmp_path)  # The authority's file is read again when it changes.
        refused(f"{url}&ssl_strict=0", "certificate verify failed")
