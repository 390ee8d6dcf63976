"""The HTML page, in a real browser with real clicks and keys."""

import json
import os
import re
import stat
from pathlib import Path

import pytest
from browser import Browser
from recording import eventually
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

TEN_MEGABYTES = 10_000_000
STACKS = "main;parse;lex 500\nmain;parse 100\nmain;render;lex 100\nmain;render;paint 300\n"


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.faults() == []


def page_of(stint, content, *options):
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content)
    source = stint.folder / "input"
    source.write_bytes(content if isinstance(content, bytes) else content.encode())
    return report(stint, source, *options)


def report(stint, source, *options):
    stint("report", source, "--format", "html", "-o", "page.html", *options)
    return stint.folder / "page.html"


def call(name, start, length, thread=1):
    return {"ph": "X", "name": name, "ts": start, "dur": length, "pid": 1, "tid": thread}


def trace():
    """One millisecond. One request of 40 stalls."""
    events = [call("main", 0, 1000), call("helper", 500, 250, thread=2)]
    events += [call("request", 10 * index, 5) for index in range(39)] + [call("request", 600, 300)]
    events += [{"ph": "i", "name": "flush", "ts": 400, "pid": 1, "tid": 2}]
    events += [
        {"ph": "C", "name": "queue", "ts": time, "pid": 1, "tid": 1, "args": {"value": value}}
        for time, value in [(0, 3), (500, 17)]
    ]
    return events


def width(element):
    return element.rect["width"]


def test_the_summary_leads_with_warnings_and_findings(stint, browser):
    unclosed = {"ph": "B", "name": "stuck", "ts": 990, "pid": 1, "tid": 3}
    browser.open(page_of(stint, trace() + [unclosed]))
    assert browser.tabs() == ["Summary", "Flame graph", "Functions", "Timeline"]
    assert "warnings" in browser.all(".card")[0].get_attribute("class")
    findings = browser.text(".headline")
    assert re.search(r"main runs longest in its own code\s*505 µs in 1 call", findings)
    assert "request had a call far slower than usual" in findings
    assert "stuck had not returned" in findings
    browser.all(".headline")[0].click()
    browser.wait_for(".detail h2", "main")


def test_flame_graph_zooms_searches_and_inverts(stint, browser):
    browser.open(page_of(stint, STACKS), "Flame graph")
    whole = width(browser.named(".frame", "main"))
    assert width(browser.named(".frame", "render")) == pytest.approx(0.4 * whole, abs=2)

    browser.named(".frame", "render").click()
    browser.wait_for(".status", "400 samples · 40.0% of all")
    assert width(browser.named(".frame", "paint")) == pytest.approx(0.75 * whole, abs=2)
    assert "parse" not in browser.texts(".frame")
    browser.named("button", "Reset zoom").click()

    browser.all("input")[0].send_keys("LEX")
    browser.wait_for("output", "60.0% of all")
    assert browser.texts(".frame.match") == ["lex", "lex"]

    browser.named("button", "Bottom-up").click()
    browser.wait(lambda: browser.texts(".frame.match") == ["lex"])
    assert width(browser.named(".frame", "lex")) == pytest.approx(0.6 * whole, abs=2)


def test_everything_works_from_the_keyboard(stint, browser):
    browser.open(page_of(stint, STACKS)).press("2")
    browser.wait_for(".status", "Click a frame")
    for key, name in [(Keys.DOWN, "main"), (Keys.DOWN, "parse"), (Keys.RIGHT, "render")]:
        browser.press(key)
        browser.wait_for(".status b", name)
    browser.press(Keys.ENTER)
    browser.wait(lambda: "parse" not in browser.texts(".frame"))
    browser.press(Keys.ESCAPE)
    browser.wait_for(".frame", "parse")

    browser.press("3")
    browser.wait_for(".detail h2", "lex")
    browser.press(Keys.DOWN)
    browser.wait_for(".detail h2", "paint")
    browser.press("/", "rend")
    browser.wait(lambda: browser.texts("td .name") == ["render"])


def test_function_table_sorts_and_shows_neighbours_and_latency(stint, browser):
    browser.open(page_of(stint, trace()), "Functions")
    assert browser.texts("td .name") == ["main", "request", "helper"]
    browser.named("th button", "Function").click()
    browser.wait(lambda: browser.texts("td .name") == ["helper", "main", "request"])

    browser.named("td .name", "request").click()
    browser.wait_for(".detail h2", "request")
    assert browser.texts(".callers .entry > *") == ["main", "495 µs", "40"]
    assert browser.texts(".percentiles dd")[::3] == ["5.00 µs", "300 µs"]
    assert sum(bar.get_attribute("height") != "0" for bar in browser.all(".latency rect")) == 2
    browser.named(".callers .name", "main").click()
    browser.wait_for(".callees", "request")


def point_at(browser, lane, fraction, row=0):
    """Actions that start over a row of a lane, at a fraction of the width."""
    canvas, heading = browser.all("canvas")[0], browser.all(".heading")[lane]
    y = heading.rect["y"] + 18 + 20 * row - canvas.rect["y"] - canvas.rect["height"] / 2
    x = (fraction - 0.5) * width(canvas)
    return ActionChains(browser.driver, duration=0).move_to_element_with_offset(canvas, x, y)


def test_timeline_shows_lanes_marks_and_counters_and_moves(stint, browser):
    browser.open(page_of(stint, trace()), "Timeline")
    assert browser.texts(".heading b")[1:] == ["Thread 1", "Thread 2"]
    point_at(browser, 0, 0.75).perform()
    browser.wait_for(".tooltip", "17")
    point_at(browser, 2, 0.4).perform()
    browser.wait_for(".tooltip", "flush")
    point_at(browser, 1, 0.75, row=1).click().perform()
    browser.wait_for(".status", "request300 µsAt 600 µs")

    browser.press("w")
    browser.wait_for(".span", "500 µs of 1.00 ms")
    assert browser.texts(".ruler span")[0] in ("250 µs", "300 µs")
    point_at(browser, 1, 0.1).click_and_hold().move_by_offset(800, 0).release().perform()
    browser.wait(lambda: browser.texts(".ruler span")[0] == "0")
    wheel = ScrollOrigin.from_element(browser.all("canvas")[0])
    ActionChains(browser.driver).scroll_from_origin(wheel, 0, -500).perform()
    browser.wait_for(".span", "250 µs of")

    browser.all("input")[0].send_keys("helper", Keys.ENTER)
    browser.wait_for(".status", "helper250 µs")
    browser.wait_for(".span", "375 µs of")


def test_filters_and_windows_reach_the_timeline(stint, browser):
    options = ["--thread", "1", "--exclude", "main", "--from", "700us"]
    browser.open(page_of(stint, trace(), *options), "Timeline")
    assert browser.texts(".heading b")[-1:] == ["Thread 1"]
    point_at(browser, -1, 0.5).click().perform()
    browser.wait_for(".status", "request200 µsAt 700 µscut by the window")


def test_both_themes_reach_the_canvas(stint, browser):
    browser.open(page_of(stint, trace()), "Timeline")

    def looks():
        return browser.driver.execute_script(
            "return [getComputedStyle(document.body).backgroundColor,"
            " document.querySelector('canvas').toDataURL()]"
        )

    browser.use_theme("light")
    light = looks()
    browser.use_theme("dark")
    browser.wait(lambda: all(now != before for now, before in zip(looks(), light)))
    assert int(re.findall(r"\d+", looks()[0])[0]) < 64 < int(re.findall(r"\d+", light[0])[0])
    browser.use_theme("light")


def test_a_recording_has_hot_lines_and_a_heap(stint, browser, compile_program):
    stint("run", "--heap", "-o", "run.stint", "--", compile_program("page.c"))
    browser.open(report(stint, "run.stint"))
    assert "3.00 KiBforget leaks the most" in browser.text(".headline")
    browser.show("Functions")
    assert browser.text(".detail h2") == "burn"
    assert "sink += round" in browser.texts(".lines code")[0]

    browser.show("Heap")
    assert browser.texts(".facts dt + dd")[:2] == ["1.00 MiB", "9.00 MiB"]
    assert browser.all(".history polyline") and browser.all(".histogram rect")
    browser.named(".frame", "borrow").click()
    browser.wait_for(".status", "9 · 90.0% of all")
    for graph, holder, other in [("Leaks", "forget", "borrow"), ("Peak", "borrow", "burn")]:
        browser.named("button", graph).click()
        browser.wait(lambda: holder in browser.texts(".frame"))
        assert other not in browser.texts(".frame")


def test_a_recorded_timeline_has_details_and_waits(stint, browser, compile_program):
    stint("run", "--timeline", "-o", "run.stint", "--", compile_program("timeline.c"), "story")
    browser.open(report(stint, "run.stint"), "Timeline")
    assert browser.texts(".heading b")[0] == "queue"
    browser.press("/", "request", Keys.ENTER)
    browser.wait_for(".status", "GET /\\n")
    browser.press(Keys.ESCAPE, "/", "waiting", Keys.ENTER)
    browser.wait_for(".status b", " (waiting)")


def test_estimates_look_different(stint, browser, compile_program):
    stint("run", "-o", "run.stint", "--", compile_program("page.c", cc=None))
    browser.open(report(stint, "run.stint"), "Flame graph")
    assert "gradient" in browser.named(".frame", "burn").value_of_css_property("background-image")
    browser.open(page_of(stint, trace()), "Flame graph")
    assert browser.named(".frame", "main").value_of_css_property("background-image") == "none"


def test_differential_flame_graph(stint, browser):
    (stint.folder / "old").write_text("main;same 50000\nmain;up 20000\nmain;gone 10000\n")
    (stint.folder / "new").write_text("main;same 50000\nmain;up 60000\n")
    stint("diff", "old", "new", "--format", "html", "-o", "page.html")
    browser.open(stint.folder / "page.html")
    assert "+37.5%" in browser.text(".headline")
    assert browser.texts("td .name")[0] == "up"
    browser.show("Flame graph")
    assert browser.texts(".frame.grew") == ["main", "up"]
    assert browser.texts(".frame.unchanged") == ["same"]
    browser.named("button", "Old widths").click()
    browser.wait(lambda: browser.texts(".frame.shrank") == ["gone"])
    browser.named(".frame", "up").click()
    browser.wait_for(".status", "20,000 samples → 60,000 samples")


def test_huge_names_stay_apart(stint, browser):
    nested = "Box<" * 30_000 + "int" + ">" * 30_000
    page = page_of(stint, f"main;run<{nested}>(int) 70\nmain;run<{nested}>(long) 30\n")
    assert page.stat().st_size < 200_000
    browser.open(page, "Functions")
    first, second, _ = browser.texts("td .name")
    assert first != second and max(len(first), len(second)) < 100
    assert browser.text(".signature").endswith(">(int)")


def test_names_with_markup_stay_text(stint, browser):
    shown = {
        '</script><script>document.title="run"</script>': None,
        "<!--<script>": None,
        "<img src=x onerror=alert(1)>": None,
        'operator""s': None,
        "operator<": None,
        "a&amp;b\\": None,
        "two\nlines": "two\\nlines",
        "\x1b[31mred": "\\x1b[31mred",
    }
    events = [call(name, 10 * index, 10) for index, name in enumerate(shown)]
    events += [{"ph": "i", "name": name, "ts": 5, "pid": 1, "tid": 1} for name in shown]
    events += [{"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "<b>t"}}]
    browser.open(page_of(stint, events), "Functions")
    expected = sorted(text or name for name, text in shown.items())
    assert sorted(browser.texts("td .name")) == expected
    browser.show("Flame graph")
    assert sorted(browser.texts(".frame")[1:]) == expected
    browser.show("Timeline")
    assert browser.text(".heading b").startswith("<b>t")
    assert browser.driver.title.endswith("input · stint")
    browser.open(page_of(stint, b"main;bad\xff\xfe 1\n"), "Functions")
    assert browser.texts("td .name")[0] == "bad\\xff\\xfe"


def test_an_empty_recording_still_makes_a_page(stint, browser):
    stint("run", "-o", "run.stint", "--", "true")
    browser.open(report(stint, "run.stint"))
    assert browser.current_tab() == "Summary"
    assert "Elapsed" in browser.text(".facts")


@pytest.mark.unsanitized
def test_a_long_trace_is_merged_and_says_so(stint, browser):
    lines = [">[0][1]main=0\n"]
    for index in range(500_000):
        name = "stall" if index == 123_456 else "tick"
        start = 100 * index + (10**6 if index > 123_456 else 0)
        end = start + 50 + (10**6 if name == "stall" else 0)
        lines.append(f">[1][1]{name}={start}\n<[1][1]{name}={end}\n")
    page = page_of(stint, "".join(lines) + "<[0][1]main=51000000\n")
    assert page.stat().st_size < TEN_MEGABYTES
    browser.open(page)
    assert "Of 500,001 calls, each one longer than" in browser.text(".notes")
    browser.show("Timeline")
    point_at(browser, 0, 0.8, row=1).click().perform()
    browser.wait_for(".status", "calls merged over")
    browser.all("input")[0].send_keys("stall", Keys.ENTER)
    browser.wait_for(".status", "stall1.00 msAt 12.3456 ms")


@pytest.mark.unsanitized
def test_a_wide_deep_profile_with_long_names_is_bounded(stint, browser):
    wide = "".join(f"main;{'<x>' * 100}{index} 1\n" for index in range(20_000))
    page = page_of(stint, wide + ";".join(["a;b"] * 50_000) + " 20000\n")
    assert page.stat().st_size < TEN_MEGABYTES
    browser.open(page)
    assert "widest frames" in browser.text(".notes") and "leaves out" in browser.text(".notes")
    browser.show("Flame graph")
    whole = width(browser.named(".frame", "All"))
    assert width(browser.named(".frame", "main")) == pytest.approx(whole / 2, abs=2)
    assert browser.all(".frame.merged")


def test_options_that_pick_a_view_are_refused(stint):
    (stint.folder / "input").write_text(STACKS)
    result = stint("report", "input", "--format", "html", "--tree", "-o", "page.html", status=2)
    assert "holds every view" in result.stderr
    assert not (stint.folder / "page.html").exists()


def test_view_opens_a_private_page(stint):
    (stint.folder / "input").write_text(STACKS)
    opener = stint.folder / "opener"
    opener.write_text('#!/bin/sh\ncp "$1" copy && mv copy opened\n')
    opener.chmod(0o755)
    environment = {**os.environ, "BROWSER": str(opener), "TMPDIR": str(stint.folder)}
    result = stint("view", "input", env=environment)
    page = Path(result.stdout.strip())
    assert (page.parent, result.stderr) == (stint.folder, "")
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    assert page.read_text() == stint("report", "input", "--format", "html").stdout
    eventually((stint.folder / "opened").exists)
    assert (stint.folder / "opened").read_text() == page.read_text()

    result = stint("view", "input", "-o", "kept.html", "--browser", "./absent")
    assert "could not show the page" in result.stderr and (stint.folder / "kept.html").exists()
    assert "its own input" in stint("view", "input", "-o", "input", status=2).stderr
