"""What is particular to SQLite: the file."""

import fcntl
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from topictree.store import FencedError, FullError, UnavailableError, UnsuitableError, open_store


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "tickets.csv").write_text("id,text\n1,the printer is on fire\n")
    execute(tmp_path / "other.db", "CREATE TABLE accounts (name)")
    for file in list(tmp_path.iterdir()):
        before = file.read_bytes()
        with pytest.raises(UnsuitableError, match="not a topictree store"):
            open_store(file)
        assert file.read_bytes() == before


@pytest.mark.parametrize("place", ["", "no/such/folder.db"])
def test_a_path_that_cannot_be_a_file_is_refused(tmp_path, place):
    with pytest.raises(UnsuitableError, match="a file in a folder that exists"):
        open_store(tmp_path / place)


def test_a_newer_layout_is_refused(sqlite_url):
    open_store(sqlite_url).close()
    execute(sqlite_url, "PRAGMA user_version = 2")
    with pytest.raises(UnsuitableError, match="newer topictree"):
        open_store(sqlite_url)


def test_several_may_open_a_new_file_at_once(sqlite_url):
    def create(name):
        with closing(open_store(sqlite_url)) as store:
            store.create(name, b"one")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(create, "abcdef"))
    with closing(open_store(sqlite_url)) as store:
        assert store.names() == list("abcdef")


def test_a_file_that_can_take_no_more_pages_is_full_and_loses_nothing(sqlite_url):
    with closing(open_store(sqlite_url)) as store:
        log = store.create("tickets", b"one")
        lease = log.acquire("")
        with store.writing() as database:
            database.execute("PRAGMA max_page_count = 50")
        with pytest.raises(FullError):
            log.append(lease, 2, [b"small", bytes(1_000_000)])
        log.append(lease, 2, [b"two"])
        assert log.read(1) == [b"one", b"two"]


def test_the_log_stops_short_of_the_end_of_the_disk(sqlite_url, monkeypatch):
    with closing(open_store(sqlite_url)) as store:
        log = store.create("tickets", b"one")
        lease = log.acquire("")
        log.append(lease, 2, [b"two"])
        monkeypatch.setattr("topictree.store.sqlite._SPARE_BYTES", 1 << 62)
        for write in store.check, lambda: log.append(lease, 2, [b"two", b"three"]):
            with pytest.raises(FullError):
                write()
        log.append(lease, 2, [b"two"])
        assert log.renew(lease).last == 2


def test_a_file_that_was_moved_away_is_not_written_until_it_is_back(tmp_path):
    with closing(open_store(tmp_path / "store.db")) as store:
        log = store.create("tickets", b"one")
        lease = log.acquire("")
        (tmp_path / "store.db").rename(tmp_path / "away.db")
        with pytest.raises(FencedError):
            log.append(lease, 2, [b"two"])
        with pytest.raises(UnavailableError, match="deleted or replaced"):
            store.check()
        (tmp_path / "away.db").rename(tmp_path / "store.db")
        log.append(lease, 2, [b"two"])


def test_scrubbing_leaves_no_trace_in_the_files(tmp_path, sqlite_url):
    def on_disk():
        return any(b"zqxjkv" in file.read_bytes() for file in tmp_path.iterdir())

    with closing(open_store(sqlite_url)) as store:
        log = store.create("tickets", b"zqxjkv")
        lease = log.acquire("")
        log.put_chunk(lease, "s", 0, b"zqxjkv" * 10_000)
        log.trim(lease, 1)
        log.delete_snapshot(lease, "s")
        assert on_disk()
        log.scrub()
        assert not on_disk()


def test_nothing_is_written_while_another_holds_the_lock(tmp_path, sqlite_url, monkeypatch):
    (tmp_path / "link.db").symlink_to(sqlite_url)
    with closing(open_store(tmp_path / "link.db")) as store:
        log = store.create("tickets", b"one")
        lease = log.acquire("")
        monkeypatch.setattr("topictree.store.sqlite._BUSY_SECONDS", 0.01)
        with (tmp_path / "store.db-lock").open() as lock:
            with store.writing(), pytest.raises(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.flock(lock, fcntl.LOCK_EX)
            for write in log.scrub, store.check, lambda: log.append(lease, 2, [b"two"]):
                with pytest.raises(UnavailableError, match="locked"):
                    write()
            assert log.read(1) == [b"one"]
        log.append(lease, 2, [b"two"])
