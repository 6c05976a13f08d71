from tooling.shared_server import shared_server


def test_a_phone_joins_votes_on_a_lineup_and_follows_the_teacher(visit, tmp_path):
    with shared_server(tmp_path) as server:
        teacher = visit(server.url, width=1280, height=720)
        teacher.open(f"/lineup?example=trees&present=1&token={server.token}").click("Invite")
        phone = visit(server.url, width=390, height=800, has_touch=True)
        phone.open("/join/" + teacher.page.locator(".joining b").inner_text())
        phone.page.wait_for_selector(".st-key-lineup-narrow [data-ready]")
        with phone.rerun():
            phone.widget("lineup-narrow").locator(".nsewdrag").tap(position={"x": 150, "y": 150}, force=True)
        assert phone.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
        phone.click("Vote: 5")
        teacher.shows("1 vote")
        grid = teacher.widget("lineup").locator(".nsewdrag").bounding_box()
        assert grid["y"] + grid["height"] <= 720
        teacher.click("Reveal")
        phone.shows("Its rank is")
        teacher.press("mode-present", "Present")
        phone.shows("This class has ended")
