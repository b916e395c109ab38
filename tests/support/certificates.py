"""A certificate authority for one test."""

from pathlib import Path

import trustme


class Certificates:
    """PEM files: `ca`, and `cert` and `key` for both ends of a connection."""

    def __init__(self, folder, name="127.0.0.1"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.ca, self.cert, self.key = (folder / f"{part}.pem" for part in ("ca", "cert", "key"))
        self.authority = authority = trustme.CA()
        leaf = authority.issue_cert(name)
        authority.cert_pem.write_to_path(self.ca)
        leaf.cert_chain_pems[0].write_to_path(self.cert)
        leaf.private_key_pem.write_to_path(self.key)
