"""Writes the smallest valid PNG and OpenEXR files from a function of (u, v)."""

import struct
import zlib
from collections.abc import Callable

from shapes import Vec3

Painter = Callable[[float, float], Vec3]


def _paint(width: int, height: int, painter: Painter) -> list[list[Vec3]]:
    return [
        [painter((x + 0.5) / width, (y + 0.5) / height) for x in range(width)]
        for y in range(height)
    ]


def png(width: int, height: int, painter: Painter) -> bytes:
    """`painter` gives sRGB-encoded colour from 0 to 1."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    rows = b"".join(
        b"\0" + bytes(round(255 * value) for pixel in row for value in pixel)
        for row in _paint(width, height, painter)
    )
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def exr(width: int, height: int, painter: Painter) -> bytes:
    """Uncompressed half-float scanlines. `painter` gives linear colour."""
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<x4i", 1, 0, 1, 1) for name in (b"B", b"G", b"R"))
    attributes = [
        ("channels", "chlist", channels + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", struct.pack("<2f", 0, 0)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]
    header = struct.pack("<2i", 20000630, 2)
    for name, kind, value in attributes:
        header += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    header += b"\0"
    lines = [
        struct.pack(f"<2i{3 * width}e", y, 6 * width, *(p[c] for c in (2, 1, 0) for p in row))
        for y, row in enumerate(_paint(width, height, painter))
    ]
    offsets = (len(header) + 8 * height + y * len(lines[0]) for y in range(height))
    return header + struct.pack(f"<{height}Q", *offsets) + b"".join(lines)


def checks(first: Vec3, second: Vec3) -> bytes:
    """A PNG of two squares by two."""
    return png(64, 64, lambda u, v: first if (u < 0.5) == (v < 0.5) else second)
