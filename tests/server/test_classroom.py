"""A teacher and a class on real servers."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState

from regress.diagnosis.lineup import lineup
from regress.examples import open_example
from regress.inference.fit import Fit
from tests.support import EXAMPLES
from tooling.shared_server import shared_server
from tooling.visitor import Visitor

LINEUP = "example=trees&kind=fitted&seed=5&present=1"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with shared_server(folder, EXAMPLES / "trees.csv", "volume ~ height") as process:
        process.folder = folder
        yield process


def browser():
    return httpx.Client(follow_redirects=True, trust_env=False, verify=False, timeout=120)


def present(server, page, query, http=None):
    return Visitor(server.url, page, f"{query}&token={server.token}", http)


def code_of(teacher):
    found = re.search(r"/join/<b>(\w+)", teacher.text())
    return found and found[1]


def join(server, code, http=None):
    http = http or browser()
    page = http.get(f"{server.url}/join/{code}").raise_for_status()
    return Visitor(server.url, "class", page.url.query.decode(), http)


def vote(student, label):
    choices = student.widget("button_group", "Your guess")
    student.run(WidgetState(id=choices.id, string_array_value={"data": [label]}))
    student.click("Vote")


def buttons(visitor):
    return [button.label for button in visitor.all("button")]


def test_sixty_vote_at_once_on_two_processes_and_the_votes_outlive_one(server):
    trees = open_example("trees")
    real = lineup(Fit(trees.table.frame, trees.spec), "fitted", 5).real + 1
    picks = [str(real)] * 20 + [str(real % 20 + 1)] * 25 + [str((real + 1) % 20 + 1)] * 15
    with shared_server(server.folder) as doomed, ThreadPoolExecutor(60) as pool:
        teacher = present(doomed, "lineup", LINEUP)
        teacher.click("Invite")
        code = code_of(teacher)
        students = list(pool.map(lambda each: join(each, code), [server, doomed] * 30))
        list(pool.map(vote, students, picks))
        assert all("Your vote is in" in each.text() and not buttons(each) for each in students)
        assert not any("real data" in each.text() for each in students)
    teacher = present(server, "lineup", LINEUP, teacher.http)
    assert code_of(teacher) == code and "60 votes" in teacher.text()
    moved = join(server, code, students[1].http)
    assert "Your vote is in" in moved.text()
    teacher.click("Reveal")
    for visitor in (teacher, moved):
        visitor.run()
        assert "with 20 of 60 votes. Its rank is 2 of 20: p = 0.10" in visitor.text().replace("\\", "")
    for each in students:
        each.close()


def test_the_class_keeps_what_was_shared_until_the_teacher_shares_again(server):
    teacher = present(server, "learn", "lab=read-the-plots&scene=quiz&present=1")
    teacher.click("Invite")
    student = join(server, code_of(teacher))
    vote(student, "Nothing")
    teacher.click("New sample")
    teacher.click("Reveal")
    student.run()
    assert "Your vote is in" in student.text() and "The fault was" not in student.text()
    teacher.click("New sample")
    teacher.click("Share this instead")
    student.run()
    assert buttons(student) == ["Vote"] and "0 votes" in teacher.text()


def test_own_data_needs_a_confirmation_and_is_gone_when_presenting_ends(server):
    teacher = present(server, "diagnostics", "present=1&plots-first=1")
    teacher.click("Invite")
    assert "This shares your data" in teacher.text() and not code_of(teacher)
    teacher.click("Share the data")
    student = join(server, code := code_of(teacher))
    assert "most wrong" in student.text() and "Explore it yourself" not in buttons(student)
    teacher.click("Reveal")
    student.run()
    student.click("Explore it yourself")
    assert "trees.csv" in student.text().replace("\\", "") and "link=" in student.query
    teacher.go("data")
    assert student.http.get(f"{server.url}/diagnostics?{student.query}").status_code == 403
    assert browser().get(f"{server.url}/join/{code}").status_code == 404


def test_an_unconfirmed_invitation_does_not_pass_to_the_next_screen(server):
    teacher = present(server, "model", "present=1")
    teacher.click("Invite")
    teacher.page, teacher.query = "learn", "lab=scaling"
    teacher.run()
    assert "Invite" in buttons(teacher) and not code_of(teacher)


def test_a_guest_can_present_but_invite_nobody(server):
    teacher = present(server, "lineup", LINEUP)
    teacher.click("Invite")
    guest = Visitor(server.url, "lineup", LINEUP, join(server, code_of(teacher)).http)
    assert "Invite" not in buttons(guest)
    guest.click("Reveal")
    assert buttons(join(server, code_of(teacher))) == ["Vote"]


def test_the_form_for_a_code_lets_nobody_in(server):
    http = browser()
    assert "Enter the code" in http.get(f"{server.url}/join").text
    assert "No class has that code" in http.get(f"{server.url}/join?code=AAAAAA").text
    assert [http.get(f"{server.url}/{page}").status_code for page in ("", "class?room=wrong")] == [403, 403]
