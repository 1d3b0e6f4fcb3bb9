from playwright.sync_api import expect

from autograder import trace
from tests.graphs.test_trace import Inner, Outer, line

MARKUP = "</script><img src=x onerror=\"document.title='ran'\">"


def saved_player(folder):
    child = line(Inner, **{"<u>": lambda state: {"log": [MARKUP]}})
    run = trace(line(Outer, sub=child), {"secret": MARKUP, "log": ["p"]})
    return run.play().save(folder / "player.html")


def test_a_saved_player_steps_by_key_button_and_slider_and_saves_itself(page, tmp_path):
    page.route("file://**", lambda route: route.continue_())
    page.goto(saved_player(tmp_path).as_uri())
    caption = page.locator(".caption")
    page.get_by_role("button", name="Next step").click()
    expect(caption).to_have_text("Into sub")
    expect(page.locator("td.lost")).to_contain_text("the child does not take it")
    page.keyboard.press("ArrowRight")
    expect(caption).to_have_text("<u> runs")
    expect(page.locator("td.changed .new")).to_contain_text("</script><img")
    expect(page.locator("g.now")).to_have_count(1)
    expect(page.locator("path.now")).to_have_count(2)
    page.get_by_role("slider").fill("4")
    expect(page.locator(".repeat")).to_have_text("'p'")
    page.keyboard.press("ArrowLeft")
    expect(caption).to_have_text("Out of sub")
    assert page.title() != "ran" and page.locator(".player img, .player u").count() == 0

    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(again := tmp_path / "again.html")
    page.goto(again.as_uri())
    page.locator(".player").press("End")
    expect(caption).to_have_text("The run ends")

    without_scripts = page.context.browser.new_page(java_script_enabled=False)
    without_scripts.goto(again.as_uri())
    expect(without_scripts.get_by_role("img", name="The run, drawn on its graph")).to_be_visible()
    expect(without_scripts.get_by_text("parent now")).to_be_visible()
