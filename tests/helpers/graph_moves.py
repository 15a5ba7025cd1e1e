"""The steps that random graphs are made of. Each move takes a Maker, `m`."""

import math

import numpy as np
from graph_maker import HUGE, LARGE, MAX_SIZE, MEDIUM, SMALL
from graph_model import Rule, Step, UnfitError, evaluate
from harness import DTYPES

MOVES = {}


def move(weight):
    def register(function):
        MOVES[function] = weight
        return function

    return register


# ---- Elementwise ----


@move(20)
def arithmetic(m):
    a = m.operand()
    b = m.number(a) if m.chance(0.2) else m.partner(m.shape(a))
    if m.chance(0.35):
        m.add(f"{a} * {b}", Rule.MULTIPLIES)
    else:
        m.add(m.pick(f"{a} + {b}", f"{a} - {b}", f"{b} - {a}"), Rule.ADDS, f"{a} + {b}")


@move(6)
def choice(m):
    a = m.operand()
    b = m.partner(m.shape(a))
    if m.chance(0.5) or "c" in m.kind(a) + m.kind(b):
        m.add(f"where({m.mask(m.shape(a))}, {a}, {b})")
    else:
        m.add(m.pick(f"maximum({a}, {b})", f"minimum({a}, {b})", f"abs({a})", f"-{a}"))


@move(5)
def decision(m):
    a = m.operand(kinds="biuf")
    operators = ("<", ">=", "==", "!=") + (("&", "^", "//", "%") if m.kind(a) != "f" else ())
    m.add(f"{a} {m.pick(*operators)} {m.partner(m.shape(a), m.array(a).dtype)}", Rule.DECIDES)


@move(3)
def conversion(m):
    a = m.operand()
    if m.kind(a) == "c":
        m.add(f"{m.pick('real', 'imag', 'conj')}({a})")
        return
    dtype = np.dtype(m.pick(*DTYPES))
    if m.kind(a) == "f" and dtype.kind in "iu" and not ((m.array(a) // 127) == 0).all():
        raise UnfitError("a float out of range has no defined integer")
    m.add(f"astype({a}, {dtype})", Rule.DECIDES)


@move(3)
def function(m):
    a = m.operand(kinds="f")
    forms = (f"sin({a})", f"tanh({a})", f"exp(-abs({a}))", f"{a} / 3", f"sqrt(abs({a}) + 1)")
    m.add(m.pick(*forms), Rule.SMOOTH)


@move(2)
def counting(m):
    a = m.operand(rank=1)
    ramp = m.add(f"arange({m.shape(a)[-1]}, dtype={m.pick('int32', 'int64', 'float32')})")
    m.add(f"{a} + {ramp}", Rule.ADDS)


@move(2)
def noise(m):
    a = m.operand(rank=1)
    shape, key = m.shape(a)[m.between(0, m.array(a).ndim - 1) :], m.between(0, 2**63 - 1)
    if m.chance(0.5):
        m.add(f"{a} + {m.add(f'random.integers(-3, 8, {shape}, int32, key={key})')}", Rule.ADDS)
    else:
        draws = m.add(f"random.random({shape}, key={key}, dtype=float32)")
        m.add(f"where({draws} < 0.25, 0, {a})")


# ---- Views ----


def slice_text(m, extent):
    if m.chance(0.3):
        return ":"
    start = m.pick("", "", 1, 2, extent // 3, -extent - 1)
    stop = m.pick("", "", -1, -2, extent - extent // 3, extent + 2)
    step = m.pick(1, 1, 1, 1, 2, 3, -1, -1, -2, 7)
    start, stop = (stop, start) if step < 0 else (start, stop)
    return f"{start}:{stop}" + ("" if step == 1 else f":{step}")


def basic_subscripts(m, shape):
    """One for each axis."""
    return [str(m.between(-n, n - 1)) if n and m.chance(0.15) else slice_text(m, n) for n in shape]


def spell_subscripts(m, parts):
    """Shortens the list by an ellipsis, or lengthens it by a new axis."""
    parts = list(parts)
    if ":" in parts and m.chance(0.3):
        parts[parts.index(":")] = "..."
    if m.chance(0.2):
        parts.insert(m.between(0, len(parts)), "None")
    return ", ".join(parts) or "..."


@move(8)
def slicing(m):
    a = m.operand()
    m.add(f"{a}[{spell_subscripts(m, basic_subscripts(m, m.shape(a)))}]")


@move(3)
def stencil(m):
    a = m.operand(rank=1)
    lead = ":, " * m.between(0, m.array(a).ndim - 1)
    left, right = m.add(f"{a}[{lead}:-2]"), m.add(f"{a}[{lead}2:]")
    m.add(f"{left} + {right}", Rule.ADDS)


@move(6)
def transposing(m):
    a = m.operand(rank=2)
    order = tuple(m.random.sample(range(m.array(a).ndim), m.array(a).ndim))
    pair = f"{m.axis(a)}, {m.axis(a)}"
    forms = (f"transpose({a}, {order})", f"swapaxes({a}, {pair})", f"moveaxis({a}, {pair})")
    m.add(m.pick(f"{a}.T", *forms))


@move(6)
def reshaping(m):
    a = m.operand()
    shape = list(m.shape(a))
    if len(shape) > 1 and m.chance(0.6):
        at = m.between(0, len(shape) - 2)
        shape[at : at + 2] = [shape[at] * shape[at + 1]]
    if shape and m.chance(0.7):
        at = m.between(0, len(shape) - 1)
        factor = m.pick(*(k for k in range(1, 130) if shape[at] % k == 0))
        shape[at : at + 1] = m.pick([factor, -1], [-1, factor])
    forms = (f"ravel({a})", f"squeeze({a})", f"expand_dims({a}, {m.axis(a, extra=1)})")
    m.add(f"reshape({a}, {tuple(shape)})" if m.chance(0.7) else m.pick(*forms))


@move(3)
def broadcasting(m):
    a = m.operand()
    shape = [m.pick(*SMALL, *MEDIUM) if n == 1 else n for n in m.shape(a)]
    if m.chance(0.4):
        m.add(f"broadcast_to({a}, {(*m.pick((), (m.pick(*SMALL),)), *shape)})")
        return
    column = m.add(f"expand_dims({a}, {m.between(0, len(shape))})")
    wide = tuple(m.pick(*SMALL, *MEDIUM) if n == 1 else m.pick(1, n) for n in m.shape(column))
    if math.prod(np.broadcast_shapes(wide, m.shape(column))) > MAX_SIZE:
        raise UnfitError("too large")
    m.add(f"{column} + {m.fresh(wide)}", Rule.ADDS)


@move(7)
def shifting(m):
    a = m.operand()
    axes, shift = m.axes(a), m.pick(1, -1, 2, -5, 33, 1000)
    times = tuple(m.pick(1, 1, 2, 3) for _ in range(m.between(1, min(m.array(a).ndim + 1, 3))))
    one = None if isinstance(axes, tuple) else axes
    forms = (f"flip({a}, axis={axes})", f"roll({a}, {shift}, axis={axes})")
    m.add(m.pick(*forms, *forms, f"tile({a}, {times})", f"repeat({a}, {times[0]}, axis={one})"))


@move(5)
def padding(m):
    a = m.operand(rank=1)
    choices = (0, 0, 1, 1, 2, 5, 19) if m.array(a).ndim <= 3 else (0, 0, 1)
    widths = tuple((m.pick(*choices), m.pick(*choices)) for _ in m.shape(a))
    mode = m.pick("constant", "constant", "edge", "symmetric", "reflect", "wrap")
    option = f"constant_values={m.number(a)}" if mode == "constant" else f'mode="{mode}"'
    m.add(f"pad({a}, {m.pick(1, widths, widths)}, {option})")


@move(5)
def joining(m):
    a = m.operand()
    stacks = m.array(a).ndim == 0 or m.chance(0.3)
    axis, parts = m.axis(a, extra=stacks), [a]
    for _ in range(m.pick(1, 1, 1, 1, 2, 2, 3, 9 if m.array(a).size < 5000 else 1)):
        shape = list(m.shape(a))
        alike = [name for name in m.values if m.shape(name) == m.shape(a)]
        if not stacks:
            shape[axis] = m.pick(0, *SMALL, shape[axis])
        part = m.pick(*alike) if m.chance(0.5) else m.fresh(tuple(shape), m.array(a).dtype)
        parts.insert(m.between(0, len(parts)), part)
    m.add(f"{'stack' if stacks else 'concatenate'}(({', '.join(parts)}), axis={axis})")


@move(5)
def neighbours(m):
    a = m.operand(rank=1)
    axis, offset, order = m.axis(a), m.pick(0, 0, 1, -1, 3, -20), m.pick(1, 1, 2)
    if m.chance(0.25):
        magnitude = f"{a} * {2**order}"
        m.add(f"diff({a}, n={order}, axis={axis})", Rule.ADDS, magnitude)
    elif m.array(a).ndim == 1 or m.chance(0.3):
        m.add(f"sliding_window_view({a}, {m.pick(1, 2, 3, 5, 16)}, axis={axis})")
    else:
        diagonal = f"diagonal({a}, {offset}, {axis}, {m.axis(a)})"
        m.add(m.pick(diagonal, diagonal, f"tril({a}, {offset})", f"triu({a}, {offset})"))


# ---- Reductions and scans ----


def odd_factors(m, a):
    """Factors whose product is exact in any order, and seldom 0."""
    if m.kind(a) in "iu":
        return m.add(f"{a} | 1", Rule.DECIDES)
    if m.kind(a) == "b":
        return a
    return m.add(f"astype(where(real({a}) > 0, -1, 1), {m.array(a).dtype})", Rule.DECIDES)


def reduce(m, a, axes, keepdims):
    name = m.pick(
        *("sum",) * 6,
        *("min", "max") * 2,
        *("argmin", "argmax", "prod", "any", "all", "count_nonzero", "mean", "var", "std"),
    )
    rules = {"sum": Rule.ADDS, "min": Rule.COPIES, "max": Rule.COPIES, "mean": Rule.SMOOTH}
    rule = Rule.ROUNDS if name in ("var", "std") else rules.get(name, Rule.DECIDES)
    if m.kind(a) == "c" and rule is Rule.COPIES:
        rule = Rule.DECIDES
    if name == "prod":
        a = odd_factors(m, a)
    if m.kind(a) == "f" and name not in ("any", "all", "count_nonzero"):
        name = ("nan" if m.chance(0.7 if np.isnan(m.array(a)).any() else 0.05) else "") + name
    return m.add(f"{name}({a}, axis={axes}{', keepdims=True' if keepdims else ''})", rule)


@move(14)
def reduction(m):
    a = m.operand(rank=m.pick(0, 1, 1, 1, 2))
    axes, keepdims = m.axes(a), m.chance(0.3)
    for _ in range(m.pick(1, 1, 1, 2)):
        reduce(m, a, axes, keepdims)


@move(7)
def reduce_and_broadcast(m):
    a = m.operand(rank=1)
    axes = -1 if m.chance(0.4) else m.axes(a)
    for _ in range(m.pick(1, 1, 2)):
        total = reduce(m, a, axes, keepdims=True)
        a = m.add(f"{a} - {total}", Rule.ADDS, f"{a} + {total}")


@move(6)
def scan(m):
    a = m.operand(rank=1)
    axis, name = m.axis(a), m.pick("cumsum", "cumsum", "nancumsum", "cumprod", "cummin", "cummax")
    if name in ("cummin", "cummax"):
        m.add(f"{name}({a}, axis={axis})", Rule.DECIDES if m.kind(a) == "c" else Rule.COPIES)
    elif name == "cumprod":
        m.add(f"cumprod({odd_factors(m, a)}, axis={axis})", Rule.DECIDES)
    else:
        axis = None if m.chance(0.15) else axis
        terms = m.array(a).size if axis is None else m.shape(a)[axis]
        m.add(f"{name}({a}, axis={axis})", Rule.ADDS, chain=terms)


@move(3)
def scan_and_reduce(m):
    a = m.operand(rank=1)
    axis = m.axis(a)
    if m.chance(0.3):
        a = m.add(f"{a} * {reduce(m, a, axis, keepdims=True)}", Rule.MULTIPLIES)
    running = m.add(f"cumsum({a}, axis={axis})", Rule.ADDS, chain=m.shape(a)[axis])
    reduce(m, running, axis, keepdims=m.chance(0.5))


# ---- Gathers and updates ----


def array_subscripts(m, a):
    """Subscripts with one or two integer arrays among them, or a mask."""
    shape = m.shape(a)
    parts = basic_subscripts(m, shape) if m.chance(0.4) else [":"] * len(shape)
    first = m.between(0, len(shape) - 1)
    if m.chance(0.3):
        end = m.between(first + 1, len(shape))
        parts[first:end] = [m.mask(shape[first:end])]
        return spell_subscripts(m, parts)
    room = MAX_SIZE * shape[first] // max(math.prod(shape), 1)
    count = m.pick(1, *(n for n in (*SMALL, *MEDIUM, *LARGE, HUGE[2]) if 3 * n <= room))
    parts[first] = m.indices(m.pick((), (count,), (count,), (count,), (3, count)), shape[first])
    second = m.between(0, len(shape) - 1)
    if second != first and m.chance(0.4):
        parts[second] = m.indices(m.pick((1,), (count,)), shape[second])
    return spell_subscripts(m, parts)


@move(5)
def gather(m):
    a = m.operand(rank=1)
    m.add(f"{a}[{array_subscripts(m, a)}]")


@move(3)
def taking(m):
    a = m.operand(rank=1)
    axis, shape = m.axis(a), list(m.shape(a))
    extent = shape[axis]
    if m.chance(0.3):
        m.add(f"take({a}, {m.indices((m.pick(*SMALL),), extent)}, axis={axis})")
        return
    if m.chance(0.3):
        picks = m.add(f"argmax({a}, axis={axis}, keepdims=True)", Rule.DECIDES)
    else:
        shape = [m.pick(1, n, n) for n in shape]
        shape[axis] = m.pick(extent, *SMALL)
        picks = m.indices(tuple(shape), extent)
    m.add(f"take_along_axis({a}, {picks}, axis={axis})")


def place_shape(m, a, subscripts):
    probe = Step("v", f"v = {a}[{subscripts}]", Rule.COPIES)
    return evaluate(probe, m.values).array.shape


@move(8)
def assignment(m):
    a = m.operand(rank=1)
    basic = m.chance(0.55)
    parts = basic_subscripts(m, m.shape(a))
    subscripts = spell_subscripts(m, parts) if basic else array_subscripts(m, a)
    place = place_shape(m, a, subscripts)
    if basic and m.chance(0.3):
        value = m.add(f"flip({a}[{subscripts}])")
    else:
        value = m.number(a) if m.chance(0.3) else m.partner(place, m.array(a).dtype, grows=False)
    m.add(f"$ = copy({a}); $[{subscripts}] = {value}")


@move(7)
def masking(m):
    """Work on what a mask selects, which is then reduced or written back under the same mask."""
    a = m.operand(rank=1)
    first = m.pick(0, m.between(0, m.array(a).ndim - 1))
    covered = m.shape(a)[first : m.between(first + 1, m.array(a).ndim)]
    place = f"[{':, ' * first}{m.mask(covered)}]"
    part = m.add(a + place)
    if m.chance(0.7):
        other = m.number(a) if m.chance(0.4) else m.add(m.fresh(m.shape(a)) + place)
        part = m.add(f"{part} + {other}", Rule.ADDS)
    if m.chance(0.5):
        reduce(m, part, m.pick(None, first, m.axes(part)), m.chance(0.3))
    else:
        m.add(f"$ = {m.fresh(m.shape(a), m.array(part).dtype)}.copy(); ${place} = {part}")


@move(4)
def write_chain(m):
    """Writes to layers of an array, most of which read what an earlier one wrote."""
    a = m.operand(rank=1, kinds="ifc")
    for _ in range(m.pick(2, 3, 4, 6, 11)):
        axis = m.between(0, m.array(a).ndim - 1)
        rest = [m.pick(":", ":", ":", "1:-1", "::2") for _ in m.shape(a)]
        layers = m.pick((0, 1, -1, -2, m.shape(a)[axis] // 2), (":2", "-2:", "2:4", "3:1:-1"))
        to, one, two = (
            ", ".join([*rest[:axis], str(m.pick(*layers)), *rest[axis + 1 :]]) for _ in "abc"
        )
        forms = (f"$[{one}]", f"$[{one}]", f"-$[{one}]", f"maximum($[{one}], $[{two}])", "1")
        a = m.add(f"$ = copy({a}); $[{to}] = {m.pick(*forms)}", Rule.DECIDES)


@move(3)
def shifted_pieces(m):
    a = m.operand(rank=2, kinds="iufc")
    shared = m.add(f"sum({a}, axis=0)", Rule.ADDS) if m.chance(0.5) else m.add(f"{a}[0]")
    pieces = []
    for _ in range(m.pick(2, 3, 5, 9, 16)):
        piece = m.add(f"{a}[{m.between(-1, max(len(m.array(a)) - 1, 0))}] + {shared}", Rule.ADDS)
        rolled = f"roll({piece}, {m.pick(1, -1, 2, -5)}, axis={m.axes(piece)})"
        pieces.append(m.pick(rolled, rolled, piece, f"flip({piece})"))
    join = m.pick("stack", "concatenate")
    m.add(f"{join}(({', '.join(pieces)}), axis={m.axis(shared, extra=join == 'stack')})")


@move(1)
def accumulation(m):
    a = m.operand(rank=1)
    shape, count = m.shape(a), m.pick(*SMALL, *MEDIUM, *LARGE)
    arrays = [m.indices((count,), extent) for extent in shape[: m.pick(1, 1, 2)]]
    value = m.fresh((count, *shape[len(arrays) :]), m.array(a).dtype)
    m.add(f"$ = copy({a}); add.at($, ({', '.join(arrays)},), {value})", Rule.ADDS, chain=count)


# ---- Sorting and selection ----


@move(2)
def sorting(m):
    a = m.operand(rank=1)
    axis = m.axis(a)
    rule = Rule.DECIDES if m.kind(a) == "c" else Rule.COPIES
    if m.chance(0.3):
        m.add(f"sort({a}, axis={axis})", rule)
    elif m.chance(0.4):
        m.add(f'argsort({a}, axis={axis}, kind="stable")', Rule.DECIDES)
    elif m.chance(0.5) and m.shape(a)[axis]:
        m.add(f"top_k({a}, {m.between(1, min(m.shape(a)[axis], 9))}, axis={axis})[0]", rule)
    elif m.kind(a) != "c":
        m.add(f"median({a}, axis={m.axes(a)})", Rule.SMOOTH)


@move(2)
def selection(m):
    a = m.operand(rank=1, kinds="biuf")
    if m.chance(0.25):
        edges = m.add_input(np.sort(m.data.integers(-20, 20, m.pick(*SMALL, *MEDIUM))))
        m.add(f'searchsorted({edges}, {a}, side="{m.pick("left", "right")}")', Rule.DECIDES)
    elif m.chance(0.2):
        axis = m.axis(a)
        m.add(f"repeat({a}, {m.add_input(m.data.integers(0, 3, m.shape(a)[axis]))}, axis={axis})")
    else:
        forms = (f"unique({a})", f"nonzero({a})[{m.axis(a)}]", f"flatnonzero({a})")
        m.add(m.pick(*forms), Rule.DECIDES)


@move(1)
def binning(m):
    a = m.operand(rank=1, kinds="iuf")
    if m.kind(a) == "f" or m.chance(0.3):
        m.add(f"histogram({a}, {m.pick(1, 4, 16, 64)}, range=(-8, 8))[0]", Rule.DECIDES)
    else:
        bins = f"astype(ravel({a}), int64) % {m.pick(3, 17, 1000)}"
        m.add(f"bincount({bins}, minlength={m.pick(0, 20)})", Rule.DECIDES)
