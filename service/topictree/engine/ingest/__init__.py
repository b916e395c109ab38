"""A batch of documents on its way from a request to the log, and back as an answer."""
