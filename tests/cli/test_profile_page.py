"""The page of `lazuli profile --html` in headless Chromium, and awkward names in every view."""

import html
import json
import os
import re

import pytest
from command_line import lazuli
from profiles import CEILING, PROFILED, SAMPLE, sample, saved
from system_tools import output_of

pytestmark = pytest.mark.unsanitized

BEFORE = "<script>errors = []; onerror = (message) => errors.push(message)</script>"
AFTER = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((each) => each.textContent);
const found = (() => { %s })();
document.body.dataset.found = JSON.stringify({ errors, ...found });
</script>"""


def browse(page, script):
    """What the script returns, when it runs after the page's own. Neither may raise an error."""
    markup = page.read_text().replace("<head>", "<head>" + BEFORE, 1)
    page.write_text(markup.replace("</body>", AFTER % script + "</body>"))
    offline = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")
    plain = ("--headless", "--no-sandbox", "--disable-gpu", "--window-size=1300,900")
    folder = f"--user-data-dir={page.parent / 'browser'}"
    dom = output_of("chromium", *offline, *plain, folder, "--dump-dom", page.as_uri())
    found = json.loads(html.unescape(re.search(r'<body data-found="([^"]*)"', dom)[1]))
    assert found.pop("errors") == []
    return found


USE = """
const column = (n) => texts(`#kernels tbody td:nth-child(${n})`);
const canvas = all("canvas")[0], picture = () => canvas.toDataURL();
const found = { slowest: column(1), advice: texts("#advice li"), smaller: texts("#smaller li"),
    notes: texts("#notes li"),
    transfers: all("#transfers tbody tr").length, dots: all("#roofline circle").length,
    roofs: all("#roofline .roof").length, shownFirst: texts("#expression")[0],
    fetched: performance.getEntriesByType("resource").length };
const calls = all("#kernels th button").find((button) => button.textContent === "Calls");
calls.click();
found.down = column(3);
calls.click();
found.up = column(3);
all("#kernels tbody tr").at(-1).click();
found.chosen = ["#expression", "#source", "#lines"].map((id) => texts(id)[0]);
all("#zoom-all")[0].click();
const whole = picture(), box = canvas.getBoundingClientRect();
const pixels = new Uint32Array(
    canvas.getContext("2d").getImageData(0, 30, canvas.width, 1).data.buffer);
found.blue = pixels.includes(0xffe06b3b);
for (const [type, x] of [["pointerdown", 400], ["pointermove", 700], ["pointerup", 700]])
    canvas.dispatchEvent(new PointerEvent(type,
        { bubbles: true, clientX: box.left + x, clientY: box.top + 30 }));
found.zoomed = picture() !== whole;
all("#zoom-all")[0].click();
found.restored = picture() === whole;
found.overflows = document.documentElement.scrollWidth > innerWidth;
return found;
"""


def test_the_page_draws_sorts_selects_and_zooms(tmp_path):
    records = sample()
    kernels = records["kernels"]
    slowest = sorted(kernels, key=lambda kernel: -kernel["device_ms"])
    # One launch wide enough to see, in the slowest kernel's colour.
    event = next(e for e in records["events"] if e["kind"] == "launch")
    records["events"].append(event | {"kernel": kernels.index(slowest[0]), "end_ns": 10**11})
    records["lanes"][0]["events_dropped"] = 1234
    busiest = max(kernels, key=lambda kernel: kernel["launches"])
    busiest["lines"][0]["text"] = "the user's line"
    page = tmp_path / "page.html"
    lazuli("profile", saved(tmp_path / "p.json", records), *CEILING, "--html", page)
    assert not re.search(r"https?:|\b(src|href)=|@import|url\(", page.read_text())
    found = browse(page, USE)
    assert found["slowest"] == [kernel["expression"] for kernel in slowest]
    assert found["shownFirst"] == slowest[0]["expression"]
    counts = sorted(kernel["launches"] for kernel in kernels)
    assert [list(map(int, found[way])) for way in ("up", "down")] == [counts, counts[::-1]]
    assert found["chosen"][:2] == [busiest["expression"], busiest["source"]]
    assert "the user's line" in found["chosen"][2]
    assert (found["dots"], found["roofs"], len(found["advice"])) == (len(kernels), 1, 3)
    assert all("Saves about" in card and "profiled.c:" in card for card in found["advice"][:2])
    assert len(found["smaller"]) == 1
    assert found["transfers"] == len(records["transfers"])
    assert "1,234" in found["notes"][0]
    assert [found[name] for name in ("blue", "zoomed", "restored")] == [True] * 3
    assert (found["fetched"], found["overflows"]) == (0, False)


def test_awkward_names_stay_text_in_every_view(tmp_path):
    name = 'a"b\\c <img src=x onerror=alert(1)> &amp; %s é😀\t\x1b[31m<!--<script>.c'
    line = 'y = "</script><b id=injected>"; /* page.js */ \u2028 & \\'
    label = "</script><b id=injected>\n" + os.fsdecode(b"\xff")
    (tmp_path / name).write_text(f"\n{line}\n")
    views = ("--json", "p.json", "--trace", "trace.json", "--html", "page.html")
    command = (PROFILED, "once", label, f"{name}:2", "größe")
    table = lazuli("profile", *CEILING, *views, "--", *command, cwd=tmp_path).stdout
    assert "\x1b" not in table
    assert "größe + 1.0" in table
    records = json.loads((tmp_path / "p.json").read_text())
    assert records["lanes"][0]["label"] == "</script><b id=injected>\n\ufffd"
    (kernel,) = records["kernels"]
    assert (kernel["lines"][0]["file"], kernel["lines"][0]["text"]) == (name, line)
    trace = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    (launch,) = (event for event in trace if event.get("cat") == "launch")
    assert (launch["name"], launch["args"]["site"]) == ("größe + 1.0", kernel["site"])

    # Python's escapes, surrogate pairs among them; and a second lane, so that labels are shown.
    kernel["expression"] = "a < b & </td><b id=injected>"
    lazuli(
        "profile",
        saved(tmp_path / "q.json", records),
        SAMPLE,
        *CEILING,
        "--html",
        tmp_path / "page.html",
    )
    script = """
        all("#kernels tbody tr").find((row) => row.textContent.includes("</td>")).click();
        return { injected: all("#injected, img").length, body: texts("main")[0] };
    """
    found = browse(tmp_path / "page.html", script)
    assert found["injected"] == 0
    for text in (name, line, kernel["expression"], records["lanes"][0]["label"]):
        assert text in found["body"]
