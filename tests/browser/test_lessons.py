import re

from playwright.sync_api import expect

from explorer.app.lessons.course import read_course
from tests.browser.driver import PATIENCE_MS

TEXT_SIZE = "element => parseFloat(getComputedStyle(element).fontSize)"


def figure(app, label):
    return app.page.locator(".figures div:visible", has_text=label).locator("dd")


def open_at(app, title):
    expect(app.page.locator("article h2")).to_have_text(title)


def test_every_lesson_can_be_walked_to_its_end(visit):
    app = visit()
    page = app.page
    app.button("Pause").click()
    app.tab("Lessons")
    for lesson in read_course():
        for number, step in enumerate(lesson.steps, start=1):
            open_at(app, step.title)
            expect(page).to_have_url(re.compile(f"lesson={lesson.name}&step={number}"))
            expect(page.locator(".katex-display")).to_have_count(1)
            expect(page.locator(".katex-error")).to_have_count(0)
            title = getattr(step.widget, step.plots[0])((500, 400)).title
            expect(page.locator(".legend b").first).to_have_text(title, timeout=PATIENCE_MS)
            shown = [getattr(step.widget, name)() for name in step.figures]
            expect(page.locator(".figures dd:visible")).to_have_text(shown, timeout=PATIENCE_MS)

            expect(page.locator(".answer")).to_be_hidden()
            page.locator(".choice").first.dispatch_event("click")
            page.locator(".reveal").dispatch_event("click")
            verdict = "Not quite." if step.right else "Right."
            expect(page.locator(".answer:visible")).to_contain_text(verdict)
            page.keyboard.press("ArrowRight")
    expect(page.locator(".steps .next")).to_be_disabled()
    expect(app.notice).to_be_hidden()
    assert page.evaluate("document.fonts.check('italic 1em KaTeX_Math')")


def test_a_link_opens_a_talk_that_answers_the_mouse_and_the_keys(visit):
    app = visit("?lesson=bayes-rule&step=2&present=1")
    page = app.page
    expect(figure(app, "MAP")).to_have_text("5.00")
    expect(app.select("Method")).not_to_be_in_viewport()
    page.mouse.move(*app.point("discs", 3, 0.3))
    page.mouse.down()
    page.mouse.move(*app.point("discs", 1, 0.3), steps=4)
    page.mouse.up()
    expect(figure(app, "MAP")).to_have_text("4.00")
    page.mouse.click(*app.point("discs", 4, 0.5))
    expect(figure(app, "sample mean")).to_have_text("5.50")

    page.get_by_role("link", name="Communities by MAP").click()
    page.keyboard.press("ArrowRight")
    expect(figure(app, "log posterior")).to_have_text("−82.1", timeout=PATIENCE_MS)
    nodes = app.mark("nodes")
    page.mouse.click(*app.point("nodes", nodes["x"][3], nodes["y"][3]))
    expect(figure(app, "log posterior")).to_have_text("−69.6")

    page.get_by_role("link", name="One edge").click()
    page.keyboard.press("PageDown")
    expect(figure(app, "its width")).to_have_text("0.29")
    page.keyboard.press("Space")
    expect(figure(app, "its width")).not_to_have_text("0.29")
    page.keyboard.press("Space")
    expect(app.button("Play")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    open_at(app, "One trial")

    app.tab("Explore")
    app.finish()
    assert "lesson=" not in page.url
    page.keyboard.press("ArrowLeft")
    expect(app.slider("Cascades seen")).to_have_value("199")
    large = app.status.evaluate(TEXT_SIZE)
    page.keyboard.press("Escape")
    expect(app.select("Method")).to_be_in_viewport()
    app.until(lambda: "present" not in page.url)
    assert app.status.evaluate(TEXT_SIZE) < large / 1.15
