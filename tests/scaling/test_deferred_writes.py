"""What is read ahead or written late gives the same answers as plain statements."""

import random
from contextlib import closing

import pytest

from chuisou.extract import Response
from chuisou.store import Batch, QueuedLink, Reading, State, Status, Store, Verdict

URLS = [f"http://pumps.example/{number}" for number in range(8)]


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "store.sqlite")) as store:
        yield store


@pytest.mark.parametrize("seed", range(5))
def test_links_that_were_read_ahead_follow_every_write(store, seed):
    chance, expected = random.Random(seed), {}
    for _ in range(10):
        with store.writing() as transaction:
            frontier = transaction.frontier
            frontier.expect(URLS)
            for url in chance.choices(URLS, k=12):
                known = frontier.known([url]).get(url)
                assert (known and (known.state, known.priority)) == expected.get(url)
                link = QueuedLink(url, "pumps.example", "", chance.random())
                if not known:
                    frontier.add([link], State.QUEUED)
                    expected[url] = State.QUEUED, link.priority
                elif state := chance.choice([None, None, State.HELD, State.DONE]):
                    frontier.set_state(known.id, state)
                    expected[url] = state, known.priority
                else:
                    frontier.promote([link._replace(id=known.id)])
                    state = State.QUEUED if known.state == State.HELD else known.state
                    expected[url] = state, link.priority


def test_bodies_that_were_packed_before_another_writer_added_bases_read_back(store):
    headers = {"content-type": ["text/html"]}
    bodies = [f"<html><p>{'离心泵 ' * 200}{number % 7}".encode() for number in range(len(URLS))]
    responses = [
        Response(url, 1, 200, headers, body) for url, body in zip(URLS, bodies, strict=True)
    ]
    with store.reading() as snapshot:
        packed = snapshot.archive.pack(responses)
    for some in responses[:3], responses[3:]:
        with store.writing() as transaction:
            transaction.pages.expect(URLS)
            transaction.archive.expect(packed)
            for each in some:
                assert transaction.pages.find(each.url) is None
                key = transaction.pages.add(each.url, Verdict(Status.SKIPPED), Reading(), 1)
                transaction.archive.add(key, 0, each)
                assert transaction.pages.find(each.url).id == key
    with store.reading() as transaction:
        assert [transaction.archive.get(key).body for key in transaction.pages.ids()] == bodies


def test_a_look_sees_earlier_steps_and_holds_up_no_writer(store):
    batch = Batch(store)
    with batch.step() as transaction:
        transaction.set_metadata("pump", "1")
    with batch.look() as transaction:
        assert transaction.metadata("pump") == "1"
    batch.commit()
    with batch.look(), store.writing() as other:
        other.set_metadata("pump", "2")
    with batch.step() as transaction:
        assert transaction.metadata("pump") == "2"
    batch.commit()
