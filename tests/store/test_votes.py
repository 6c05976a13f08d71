from dataclasses import dataclass

import pytest

from regress.errors import RegressError
from regress.examples import open_example
from regress.store import Store
from regress.store.votes import LIFETIME, MOST_WRONG_TRIES, TRIES_SECONDS, VOTES_KEPT, Rooms
from tests.store.samples import assert_same, noise


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def rooms(tmp_path):
    return Rooms(Store(tmp_path / "links", 10**7, clock=Clock()))


def share(rooms, subject="first", analysis=None, owner="ann"):
    return rooms.share(owner, subject, "lineup", {"seed": "1"}, analysis)


def test_each_votes_once_and_nobody_after_the_reveal(rooms):
    room = share(rooms)
    for voter, choice in ("a1", "b1", "a2", "c3"):
        rooms.vote(room, voter, choice)
    rooms.reveal(room)
    rooms.vote(room, "d", "1")
    assert rooms.tally(room) == {"1": 2, "3": 1}


def test_a_new_round_keeps_the_code_and_takes_nothing_meant_for_the_last(rooms):
    first = share(rooms, analysis=noise(1))
    rooms.vote(first, "a", "1")
    second = share(rooms, "second")
    rooms.vote(first, "b", "1")
    rooms.reveal(first)
    assert rooms.by_code(first.code) == second and not rooms.tally(second)
    assert rooms.links.load(first.link) is None


def test_presenters_have_rooms_of_their_own(rooms):
    ours, theirs = share(rooms), share(rooms, owner="ben")
    rooms.vote(ours, "a", "1")
    assert not rooms.tally(theirs)
    rooms.close("ben")
    assert rooms.by_code(ours.code) == ours and rooms.by_code(theirs.code) is None


def test_a_room_and_its_data_last_while_the_presenter_is_heard_from(rooms):
    room = share(rooms, analysis=noise(1))
    for _ in range(5):
        rooms.clock.now += LIFETIME - 1
        rooms.keep_open(rooms.by_key(room.key))
    assert_same(rooms.links.load(room.link), noise(1))
    rooms.clock.now += LIFETIME
    assert not (rooms.by_key(room.key) or rooms.by_code(room.code) or rooms.links.is_live(room.link))


def test_after_a_lapse_the_same_subject_has_its_votes_and_another_has_a_new_code(rooms):
    room = share(rooms)
    rooms.vote(room, "a", "1")
    rooms.clock.now += 2 * LIFETIME
    rooms.sweep()
    assert rooms.tally(share(rooms)) == {"1": 1}
    rooms.clock.now += 2 * LIFETIME
    share(rooms, "second")
    assert not (rooms.by_key(room.key) or rooms.by_code(room.code))


def test_closing_or_a_long_lapse_leaves_no_votes_and_no_data(rooms):
    closed, left = share(rooms, analysis=noise(1)), share(rooms, analysis=open_example("trees"), owner="ben")
    rooms.vote(closed, "a", "1")
    rooms.vote(left, "a", "1")
    assert not rooms.links.entries("ann")
    rooms.close("ann")
    assert not rooms.tally(closed) and not list(rooms.folder.rglob("*.parquet"))
    rooms.clock.now += LIFETIME + VOTES_KEPT
    rooms.sweep()
    assert not rooms.tally(left)


def test_wrong_tries_hold_up_typed_codes_for_a_while_but_not_the_qr_code(rooms):
    room = share(rooms)
    assert not any(rooms.by_code("AAAAAA") for _ in range(MOST_WRONG_TRIES - 1))
    assert rooms.by_code(f" {room.code[:3]} {room.code[3:].lower()}/") == room
    rooms.by_code("AAAAAA")
    with pytest.raises(RegressError, match="Too many wrong codes"):
        rooms.by_code(room.code)
    assert rooms.by_key(room.key) == room
    rooms.clock.now += TRIES_SECONDS
    assert rooms.by_code(room.code) == room
