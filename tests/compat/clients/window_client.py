"""Shows an image on the Xvfb that DISPLAY names, whose screen is the file given, and closes it."""

import ctypes as ct
import struct
import sys
import time
from pathlib import Path

import numpy as np
from af_abi import Cell, Library

KEY_PRESS, CLIENT_MESSAGE, ESCAPE = 2, 33, 0xFF1B
x11 = ct.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = ct.c_void_p
display = ct.c_void_p(x11.XOpenDisplay(None))


def screen():
    data = Path(sys.argv[1]).read_bytes()
    width, height = struct.unpack_from(">2I", data, 16)
    return np.frombuffer(data[-4 * width * height :], "u1").reshape(height, width, 4)[..., 2::-1]


def window_named(title):
    spare, children, count = ct.byref(ct.c_ulong()), ct.POINTER(ct.c_ulong)(), ct.c_uint()
    root = x11.XDefaultRootWindow(display)
    x11.XQueryTree(display, root, spare, spare, ct.byref(children), ct.byref(count))
    for child in children[: count.value]:
        text = (ct.c_char_p * 4)()  # an XTextProperty
        if x11.XGetWMName(display, child, text) and text[0] == title:
            return child
    raise AssertionError(f"no window is named {title}")


def send(title, kind, *fields):
    """An XEvent, as longs."""
    window = window_named(title)
    event = (ct.c_long * 24)(kind, 0, 0, 0, window, *fields)
    x11.XSendEvent(display, window, False, ct.c_long(0), event)
    x11.XSync(display, False)


def eventually(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError(f"line {condition.__code__.co_firstlineno} never came true")


af = Library()
image = np.random.default_rng(0).integers(0, 256, (30, 40, 3), "u1")
first, second = af.create_window(40, 30, "first"), af.create_window(9, 9, "second")
af.set_position(first, 10, 20)
af.set_position(second, 200, 200)


def shown(zoom):
    af.draw_image(first, image, ct.byref(Cell()))
    want = image.repeat(zoom, 0).repeat(zoom, 1)
    return np.array_equal(screen()[20 : 20 + 30 * zoom, 10 : 10 + 40 * zoom], want)


eventually(lambda: shown(1))
af.set_size(first, 80, 60)
af.set_title(first, "renamed")
eventually(lambda: shown(2))

atoms = [x11.XInternAtom(display, name, False) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW")]
send(b"second", CLIENT_MESSAGE, atoms[0], 32, atoms[1])
eventually(lambda: af.is_window_closed(second))
af.destroy_window(second)
assert not af.is_window_closed(first)

x11.XSetInputFocus(display, window_named(b"renamed"), 0, 0)
x11.XSync(display, False)
key = x11.XKeysymToKeycode(display, ESCAPE) & 0xFF
eventually(
    lambda: send(b"renamed", KEY_PRESS, 0, 0, 0, 0, 0, key << 32) or af.is_window_closed(first)
)

af.set_visibility(first, False)
eventually(lambda: not screen().any())
af.destroy_window(first)
print("closed")
