import threading
from concurrent.futures import ThreadPoolExecutor

from regress.server import turns


def draw(drawn, name):
    with turns.taking_turn():
        drawn.append(name)


def test_a_page_waits_for_the_one_before_it(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    drawn = []
    with turns.taking_turn():
        second = threading.Thread(target=draw, args=[drawn, "second"])
        second.start()
        second.join(0.1)
        drawn.append("first")
    second.join()
    assert drawn == ["first", "second"]


def test_a_slow_page_holds_nobody_up_for_long():
    drawn = []
    with ThreadPoolExecutor(1) as pool, turns.taking_turn():
        pool.submit(draw, drawn, "second").result(30)
    assert drawn == ["second"]


def test_a_long_line_makes_the_server_crowded_and_single_visitors_never_do(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_TURN", 60)
    monkeypatch.setattr(turns, "_crowded_until", 0.0)
    for name in range(2 * turns.CROWD):
        draw([], name)
    assert not turns.is_crowded()
    with ThreadPoolExecutor(turns.CROWD) as pool, turns.taking_turn():
        for name in range(turns.CROWD):
            pool.submit(draw, [], name)
        assert any(turns.is_crowded() or threading.Event().wait(0.01) for _ in range(3000))
