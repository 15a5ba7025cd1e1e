// Draws the page from the records. Their strings only ever become text nodes, never markup.
"use strict";

const byId = (id) => document.getElementById(id);
const records = JSON.parse(byId("records").textContent);
const { lanes, kernels, transfers, events, advice } = records;
const total = (list, name) => list.reduce((sum, each) => sum + (each[name] || 0), 0);
const launched = kernels.filter((k) => k.launches > 0).sort((a, b) => b.device_ms - a.device_ms);
const deviceTime = total(kernels, "device_ms");
let selected = null;

const PALETTE = ["#3b6be0", "#e8833a", "#23a38a", "#a55fd6", "#d9527a", "#7fa832", "#2aa7cf", "#b0813f"];
const KIND_COLOURS = { plan: "#b9c1d6", emit: "#a0aac4", load: "#8894b5", build: "#6e7ba3" };
const colours = new Map(launched.map((kernel, rank) => [kernel, PALETTE[rank % PALETTE.length]]));

// ---- Elements and numbers ----

function fill(made, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
}

const element = (tag, attributes = {}, ...children) =>
    fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
    fill(document.createElementNS(byId("roofline").namespaceURI, tag), attributes, children);

const figure = (x) => (x > 0 ? x.toLocaleString("en", { maximumSignificantDigits: x < 1000 ? 3 : 4 }) : "–");
const whole = (x) => (x || 0).toLocaleString("en");
const percent = (x) => (x > 0 ? (x < 0.005 ? "<1%" : `${Math.round(100 * x)}%`) : "–");

function scaled(amount, step, units) {
    if (!(amount > 0)) return "–";
    let unit = 0;
    for (; amount >= step && unit + 1 < units.length; unit++) amount /= step;
    return `${figure(amount)} ${units[unit]}`;
}

const bytes = (count) => scaled(count, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
const duration = (ms) => scaled(1e6 * ms, 1000, ["ns", "µs", "ms", "s"]);
// Speeds come from the launches that a kernel's own program ran.
const compiled = (k, name) => k[name] - (k[`interpreted_${name.replace("device_", "")}`] || 0);
const interpreted = total(kernels, "interpreted_launches");
const hostTime = (k) => (k.plan_ms || 0) + (k.emit_ms || 0) + (k.build_ms || 0) + (k.load_ms || 0);
const placeName = ({ file, line, text_line: inner }) =>
    (line > 0 ? `${file ? `${file}:` : "line "}${line}` : file || "an unknown line") + (inner ? ` line ${inner}` : "");
const shortPlace = (place) => placeName(place).replace(/^.*\//, "");

function listFacts(list, facts) {
    list.replaceChildren(...Object.entries(facts).map(([name, value]) =>
        element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

function showTip(event, text) {
    const tip = byId("tip");
    tip.hidden = !text;
    tip.textContent = text || "";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${event.clientY + 16}px`;
}

// ---- The heading and the advice ----

function drawHeading() {
    const describe = ({ device, ceiling }) => device + (ceiling
        ? ` · ceiling ${figure(ceiling.gb_per_s)} GB/s, ${figure(ceiling.gflop_per_s)} GFLOP/s` : "");
    byId("devices").textContent = [...new Set(lanes.map(describe))].join("\n");
    listFacts(byId("totals"), {
        "In kernels": duration(deviceTime),
        "Launches": whole(total(kernels, "launches")),
        ...(interpreted > 0 && { "Interpreted": whole(interpreted) }),
        "In transfers": duration(total(transfers, "device_ms")),
        "Building, loading": duration(kernels.reduce((sum, k) => sum + hostTime(k), 0)),
        "Saved by fusion": bytes(total(kernels, "saved_bytes")),
        "Peak memory": bytes(Math.max(...lanes.map((lane) => lane.peak_device_bytes))),
        ...(advice[0]?.gain_ms > 0 && { "Best change saves": adviceLink() }),
    });
    if (interpreted > 0)
        byId("notes").append(element("li", {}, "Pale launches were interpreted, and count for no speed."));
    for (const lane of lanes) {
        const note = (text) => byId("notes").append(element("li", {}, `${lane.label}: ${text}`));
        if (lane.events_dropped > 0)
            note(`the first ${whole(lane.events_dropped)} events are left out; the totals count them.`);
        if (!lane.timed) note("no device times, as its queue lacks CL_QUEUE_PROFILING_ENABLE.");
    }
}

function adviceCard({ site, text, quote, basis, gain_ms: gain, lane: number }) {
    const [, title, rest] = text.match(/^([^:?]*\??):? *(.*)$/s), lane = lanes[number];
    // The time that a program's context is open is mostly its warm-up.
    const share = gain > 0 && !lane.rounds && lane.elapsed_ms > 0 ? `${percent(gain / lane.elapsed_ms)} of the run` : "";
    return element("li", {},
        element("div", { class: "gain" }, !basis ? "No estimate" : gain > 0 ? `Saves about ${duration(gain)}` : "Saves next to nothing",
            element("small", {}, share)),
        element("b", {}, title),
        element("code", { class: "site" }, (site || "an unknown line") + (lanes.length > 1 ? ` in ${lane.label}` : "")),
        ...(quote ? [element("code", {}, quote)] : []),
        element("div", {}, rest.replace(/^./, (first) => (/^\w+( ran | waited )/.test(rest) ? first : first.toUpperCase()))),
        element("div", { class: "faint" }, basis ? `Estimated as ${basis}.` : ""));
}

function drawAdvice() {
    const cards = advice.map(adviceCard), smaller = cards.splice(3);
    byId("advice").append(...cards);
    if (cards.length === 0) byId("advice").append(element("p", { class: "faint" }, "Nothing in these records calls for any."));
    byId("smaller").hidden = smaller.length === 0;
    byId("smaller").firstChild.textContent = `${smaller.length} smaller`;
    byId("smaller").lastChild.append(...smaller);
}

function adviceLink() {
    const link = element("button", { type: "button" }, duration(advice[0].gain_ms));
    link.addEventListener("click", () => byId("advice-section").scrollIntoView());
    return link;
}

// ---- Tables ----

// A column has a title, a value to sort by, and a way to show that. Returns the rows by record.
function drawTable(table, list, columns, firstSort) {
    const alignment = (column) => ({ class: column.style || "" });
    const rows = new Map(list.map((record) => [record, element("tr", {}, ...columns.map((column) =>
        element("td", alignment(column), ...[(column.show || String)(column.value(record), record)].flat())))]));
    const body = element("tbody");
    const headings = columns.map((column) => element("th", alignment(column),
        element("button", { type: "button", title: column.hint || "" }, column.title)));
    const sort = (index) => {
        const before = headings[index].getAttribute("aria-sort"), { value, style } = columns[index];
        const sign = (before ? before === "descending" : style) ? 1 : -1;
        headings.forEach((heading) => heading.removeAttribute("aria-sort"));
        headings[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        const compare = (a, b) => (style ? String(a).localeCompare(b, "en", { numeric: true }) : (a || 0) - (b || 0));
        for (const record of [...list].sort((a, b) => sign * compare(value(a), value(b))))
            body.append(rows.get(record));
    };
    headings.forEach((heading, index) => heading.addEventListener("click", () => sort(index)));
    table.append(element("thead", {}, element("tr", {}, ...headings)), body);
    sort(columns.findIndex((column) => column.title === firstSort));
    return rows;
}

const laneColumns = lanes.length > 1 ? [{ title: "Lane", style: "words", value: (r) => lanes[r.lane].label }] : [];

function shareBar(share) {
    const filled = element("span", { style: `width: ${Math.min(100 * share || 0, 100)}%` });
    return [percent(share), element("span", { class: "bar" }, filled)];
}

const kernelRows = drawTable(byId("kernels"), launched, [
    {
        title: "Expression", style: "words wide", value: (k) => k.expression,
        show: (text, k) => [element("span", { class: "dot", style: `background: ${colours.get(k)}` }), text],
    },
    ...laneColumns,
    { title: "Line", style: "words", value: (k) => shortPlace(k.lines.findLast((line) => line.site === k.site) || {}) },
    { title: "Calls", value: (k) => k.launches, show: whole },
    ...(interpreted > 0 ? [{ title: "Interpreted", hint: "calls that the interpreter ran", value: (k) => k.interpreted_launches, show: whole }] : []),
    { title: "Time", value: (k) => k.device_ms, show: duration },
    { title: "Share", hint: "of the time in all kernels", value: (k) => k.device_ms / deviceTime, show: percent },
    { title: "GB/s", value: (k) => k.gb_per_s, show: figure },
    { title: "GFLOP/s", value: (k) => k.gflop_per_s, show: figure },
    { title: "Of ceiling", value: (k) => k.ceiling_share, show: shareBar },
    { title: "Limit", style: "words", value: (k) => k.limit || "–" },
    { title: "Saved", hint: "memory traffic that fusion saved", value: (k) => k.saved_bytes, show: bytes },
], "Time");

function drawTransfers() {
    const used = transfers.filter((transfer) => transfer.count > 0);
    const directions = { read: "to host", write: "to device", copy: "on device" };
    byId("transfer-section").hidden = used.length === 0;
    drawTable(byId("transfers"), used, [
        { title: "Call", style: "words wide", value: (t) => t.operation + (t.site ? ` at ${shortPlace(t)}` : "") },
        ...laneColumns,
        { title: "Direction", style: "words", value: (t) => directions[t.kind] },
        { title: "Calls", value: (t) => t.count, show: whole },
        { title: "Size", value: (t) => t.bytes, show: bytes },
        { title: "Time", value: (t) => t.device_ms, show: duration },
        { title: "GB/s", value: (t) => t.gb_per_s, show: figure },
        { title: "Host waited", value: (t) => t.wait_ms, show: duration },
    ], "Time");
}

// ---- The roofline ----

const kernelDots = new Map();

// A logarithmic axis over whole powers of ten.
function logAxis(values, from, to) {
    const low = Math.floor(Math.log10(Math.min(...values) / 1.2));
    const high = Math.ceil(Math.log10(Math.max(...values) * 1.2));
    return {
        ticks: Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)),
        place: (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from),
    };
}

function drawRoof(plot, x, y, top, rate, style) {
    const start = Math.max(x.ticks[0], y.ticks[0] / top.gb_per_s);
    const corners = [[start, Math.min(start * top.gb_per_s, rate)], [Math.max(start, rate / top.gb_per_s), rate],
        [x.ticks.at(-1), rate]];
    plot.append(
        shape("polyline", { class: `roof ${style}`, points: corners.map(([a, b]) => `${x.place(a)},${y.place(b)}`).join(" ") }),
        shape("text", { x: 466, y: y.place(rate) + (style ? 14 : -6), "text-anchor": "end" },
            `${style ? "float64: " : ""}${figure(rate)} GFLOP/s`));
}

function drawRoofline() {
    const plot = byId("roofline");
    const points = launched.filter((k) => ["cost", "bytes", "device_ms"].every((name) => compiled(k, name) > 0)).map((kernel) =>
        ({ kernel, x: kernel.cost / kernel.bytes, y: (1e-6 * compiled(kernel, "cost")) / compiled(kernel, "device_ms") }));
    const tops = [...new Map(lanes.filter((l) => l.ceiling?.gb_per_s > 0 && l.ceiling.gflop_per_s > 0)
        .map((l) => [JSON.stringify(l.ceiling), l.ceiling])).values()];
    if (points.length === 0) {
        plot.append(shape("text", { x: 240, y: 140, "text-anchor": "middle" }, "No kernel has timed arithmetic."));
        return;
    }
    const x = logAxis([...points.map((p) => p.x), ...tops.map((t) => (2 * t.gflop_per_s) / t.gb_per_s)], 56, 470);
    const y = logAxis([...points.map((p) => p.y), ...tops.map((t) => t.gflop_per_s)], 252, 10);
    for (const tick of x.ticks)
        plot.append(shape("line", { class: "grid", x1: x.place(tick), x2: x.place(tick), y1: 10, y2: 252 }),
            shape("text", { x: x.place(tick), y: 267, "text-anchor": tick === x.ticks.at(-1) ? "end" : "middle" }, figure(tick)));
    for (const tick of y.ticks)
        plot.append(shape("line", { class: "grid", x1: 56, x2: 470, y1: y.place(tick), y2: y.place(tick) }),
            shape("text", { x: 51, y: y.place(tick) + 4, "text-anchor": "end" }, tick < 1e4 ? figure(tick) : `${tick / 1e3}k`));
    plot.append(shape("text", { x: 263, y: 286, "text-anchor": "middle" }, "operations for each byte"),
        shape("text", { transform: "translate(11 131) rotate(-90)", "text-anchor": "middle" }, "GFLOP/s"));
    for (const top of tops) {
        drawRoof(plot, x, y, top, top.gflop_per_s, "");
        if (top.float64_gflop_per_s > 0) drawRoof(plot, x, y, top, top.float64_gflop_per_s, "doubles");
    }
    for (const { kernel, ...at } of points) {
        const dot = shape("circle", {
            cx: x.place(at.x), cy: y.place(at.y), fill: colours.get(kernel),
            r: 4.5 + 6 * Math.sqrt(kernel.device_ms / deviceTime),
        }, shape("title", {}, kernel.expression));
        dot.addEventListener("click", () => select(kernel));
        kernelDots.set(kernel, dot);
        plot.append(dot);
    }
}

// ---- The timeline ----

const TRACK = 26, AXIS = 20, MARGIN = 120;
const canvas = byId("timeline");
const firstOpened = Math.min(...lanes.map((lane) => lane.opened_unix_us));

// In milliseconds from the opening of the first context. Each lane has two tracks.
const spans = events.map((event) => {
    const offset = (lanes[event.lane].opened_unix_us - firstOpened) / 1e3, moves = "transfer" in event;
    const owner = moves ? transfers[event.transfer] : kernels[event.kernel], launch = event.kind === "launch";
    return {
        event, owner, launch,
        start: offset + event.start_ns / 1e6,
        end: offset + event.end_ns / 1e6,
        track: 2 * event.lane + (launch || moves ? 0 : 1),
        colour: launch ? colours.get(owner) : KIND_COLOURS[event.kind] || "#566080",
    };
});

function extentOf(list) {
    const start = list.reduce((least, span) => Math.min(least, span.start), Infinity);
    const end = list.reduce((most, span) => Math.max(most, span.end), start + 1e-3);
    return list.length > 0 ? [start - 0.01 * (end - start), end + 0.01 * (end - start)] : [0, 1];
}

// Builds can dwarf all the rest. If they do, this is the longest run of launches between two.
function busiestPart() {
    const parts = [[]];
    for (const span of [...spans].sort((a, b) => a.start - b.start)) {
        if (span.launch) parts.at(-1).push(span);
        else if (span.event.kind === "build" || span.event.kind === "load") parts.push([]);
    }
    const time = (part) => part.reduce((sum, span) => sum + span.end - span.start, 0);
    const launches = parts.flat(), [start, end] = extentOf(launches);
    if (launches.length === 0) return extentOf(spans);
    if (time(launches) > 0.2 * (end - start)) return [start, end];
    return extentOf(parts.reduce((a, b) => (time(b) > time(a) ? b : a), launches.slice(0, 1)));
}

let view = extentOf(spans), dragged = null;
const placeOf = (time) => MARGIN + ((time - view[0]) / (view[1] - view[0])) * (canvas.clientWidth - MARGIN);
const timeAt = (x) => view[0] + ((Math.max(x, MARGIN) - MARGIN) / (canvas.clientWidth - MARGIN)) * (view[1] - view[0]);

function drawScale(pen, ink, height) {
    const rough = (view[1] - view[0]) / 8, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    for (let i = Math.ceil(view[0] / step); i * step < view[1]; i++) {
        pen.fillStyle = ink("--rule");
        pen.fillRect(placeOf(i * step), 2, 1, height);
        pen.fillStyle = ink("--faint");
        const label = `${Math.abs(i * step).toFixed(Math.max(0, -Math.floor(Math.log10(step))))} ms`;
        const left = placeOf(i * step) + 4;
        if (left + pen.measureText(label).width < canvas.clientWidth) pen.fillText(label, left, 12);
    }
    lanes.forEach((lane, i) => ["device", "host"].forEach((part, k) => pen.fillText(
        lanes.length > 1 ? `${String(lane.label).slice(0, 16)} · ${part}` : part, 0, AXIS + (2 * i + k) * TRACK + 15, MARGIN - 8)));
}

function drawTimeline() {
    const width = canvas.clientWidth, height = AXIS + 2 * lanes.length * TRACK;
    const ink = (name) => getComputedStyle(canvas).getPropertyValue(name);
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    drawScale(pen, ink, height);
    for (const span of spans) {
        if (span.end < view[0] || span.start > view[1]) continue;
        const left = Math.max(placeOf(span.start), MARGIN), top = AXIS + span.track * TRACK;
        const length = Math.max(Math.min(placeOf(span.end), width) - left - 0.5, 0.6);
        pen.fillStyle = span.colour;
        pen.globalAlpha = span.event.interpreted ? 0.35 : 1;
        pen.fillRect(left, top, length, TRACK - 4);
        pen.globalAlpha = 1;
        pen.fillStyle = span.event.interpreted ? ink("--ink") : "#fff";
        if (length > 40)
            pen.fillText(String(span.launch ? span.owner.expression : span.event.kind).slice(0, length / 6.5 - 1), left + 5, top + 15, length - 8);
    }
    pen.fillStyle = "#3b6be033";
    if (dragged) pen.fillRect(dragged.from, 0, dragged.to - dragged.from, height);
}

function zoom(range) {
    view = range;
    drawTimeline();
}

function spanAt(pointer) {
    const track = Math.floor((pointer.offsetY - AXIS) / TRACK);
    const within = (slack) => spans.find((span) => span.track === track &&
        span.start <= timeAt(pointer.offsetX + slack) && span.end >= timeAt(pointer.offsetX - slack));
    return pointer.offsetX >= MARGIN ? within(0) || within(2) : undefined;
}

function watchTimeline() {
    canvas.addEventListener("pointerdown", (pointer) => (dragged = { from: pointer.offsetX, to: pointer.offsetX }));
    canvas.addEventListener("pointermove", (pointer) => {
        const span = dragged ? null : spanAt(pointer);
        showTip(pointer, span && [`${span.event.interpreted ? "interpreted " : ""}${span.event.kind}: ${duration(span.end - span.start)}`,
            span.owner.expression || span.owner.operation, span.owner.site].join("\n"));
        if (!dragged) return;
        dragged.to = pointer.offsetX;
        drawTimeline();
    });
    canvas.addEventListener("pointerleave", (pointer) => showTip(pointer, null));
    addEventListener("pointerup", (pointer) => {
        if (!dragged) return;
        const range = [timeAt(dragged.from), timeAt(dragged.to)].sort((a, b) => a - b);
        const moved = Math.abs(dragged.to - dragged.from) > 4 && range[1] - range[0] > 1e-5;
        const span = moved ? null : spanAt(pointer);
        dragged = null;
        if (span && "kernel" in span.event) select(span.owner);
        zoom(moved ? range : view);
    });
    canvas.addEventListener("dblclick", () => zoom(extentOf(spans)));
    byId("zoom-all").addEventListener("click", () => zoom(extentOf(spans)));
    byId("zoom-busy").addEventListener("click", () => zoom(busiestPart()));
    addEventListener("resize", drawTimeline);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawTimeline);
}

// ---- One kernel ----

function drawLines(kernel) {
    const places = new Map();
    for (const line of [...kernel.lines].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line || (a.text_line || 0) - (b.text_line || 0))) {
        const name = placeName(line);
        if (!places.has(name)) places.set(name, { text: line.text, operations: new Set() });
        places.get(name).operations.add(line.operation);
    }
    byId("lines").replaceChildren(...[...places].map(([name, { text, operations }]) => element("div", {},
        element("span", { class: "place" }, name), element("span", { class: "faint" }, `  ${[...operations].join(", ")}`),
        text ? `\n${text.trim()}` : "")));
}

// Helper functions come first in a program, so the view starts at the kernel's own.
function drawSource(kernel) {
    const token = /(\/\*[^]*?\*\/|\/\/.*|#.*|\b(?:(?:__)?(?:kernel|global|local)|const|restrict|for|while|if|else|return|typedef|struct|static|void)\b)/;
    const pieces = String(kernel.source || "This call has no OpenCL C in the records.").split(token);
    const source = byId("source");
    source.replaceChildren();
    pieces.forEach((piece, i) => source.append(
        i % 2 === 0 ? piece : element("span", { class: /^[/#]/.test(piece) ? "comment" : "keyword" }, piece)));
    const entry = [...source.children].findLast((word) => /^_*kernel$/.test(word.textContent));
    source.scrollTop = entry ? entry.offsetTop - 2 : 0;
}

function select(kernel) {
    for (const marks of [kernelRows, kernelDots]) {
        marks.get(selected)?.setAttribute("aria-selected", false);
        marks.get(kernel)?.setAttribute("aria-selected", true);
    }
    selected = kernel;
    const each = (name) => kernel[name] / kernel.launches;
    byId("expression").textContent = kernel.expression;
    listFacts(byId("facts"), {
        "Each launch": duration(compiled(kernel, "device_ms") / compiled(kernel, "launches")),
        ...(kernel.interpreted_launches > 0 &&
            { "Each interpreted launch": duration(kernel.interpreted_ms / kernel.interpreted_launches) }),
        "Reads": bytes(each("bytes_read")),
        "Writes": bytes(each("bytes_written")),
        "Work-items": `${whole(kernel.global_size)} in groups of ${whole(kernel.local_size)}`,
        "Local memory": bytes(kernel.local_bytes),
        "Private memory": bytes(kernel.private_bytes),
        "Program from": kernel.cache_level,
        "Planning": duration(kernel.plan_ms),
        "Emitting": duration(kernel.emit_ms),
        "Building": duration(kernel.build_ms),
        "Loading": duration(kernel.load_ms),
    });
    drawLines(kernel);
    drawSource(kernel);
}

for (const [kernel, row] of kernelRows) {
    row.tabIndex = 0;
    row.addEventListener("click", () => select(kernel));
    row.addEventListener("keydown", (press) => press.key === "Enter" && select(kernel));
}
drawHeading();
drawAdvice();
drawTransfers();
drawRoofline();
watchTimeline();
zoom(busiestPart());
byId("kernel-section").hidden = launched.length === 0;
if (launched.length > 0) select(launched[0]);
