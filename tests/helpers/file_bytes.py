"""The bytes of NPY and PNG files, whether or not their headers tell the truth."""

import struct
import zlib

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(text)) + text.encode() + data


def with_shape(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}", bytes(16))


def png_of(rows, columns, depth, color_type, lines, interlaced=False, **chunks):
    header = struct.pack(">IIBBBBB", columns, rows, depth, color_type, 0, 0, interlaced)
    pixels = zlib.compress(b"".join(b"\0" + line.tobytes() for line in lines))
    file = SIGNATURE
    for name, body in {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}.items():
        named = name.encode() + body
        file += struct.pack(">I", len(body)) + named + struct.pack(">I", zlib.crc32(named))
    return file
