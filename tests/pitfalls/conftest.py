"""Faults that users have reported against other topic models, tried here as a user would."""

import pytest

import topictree


@pytest.fixture
def client(sqlite_url):
    with topictree.open(sqlite_url) as client:
        yield client
