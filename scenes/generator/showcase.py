"""Checkmate on a terrace at dusk: a brass queen in focus, a falling king, and a town's lights."""

import math
from random import Random

import pictures
from glb import Glb
from shapes import (
    Vec2,
    Vec3,
    Y,
    Z,
    add,
    arc,
    box,
    card,
    floor,
    lathe,
    leaf,
    mix,
    sag,
    scaled,
    sphere,
    tube,
    turn,
    unit,
)

SQUARE = 0.07  # The board's top is at y = 0, and the queen stands at z = 0.

WARM: Vec3 = (1, 0.5, 0.16)
AMBER: Vec3 = (1, 0.3, 0.05)
IVORY: Vec3 = (1, 0.74, 0.42)
ROSE: Vec3 = (1, 0.1, 0.12)
TEAL: Vec3 = (0.08, 0.7, 0.8)


def _ring(radius: float, height: float, thickness: float) -> list[Vec2]:
    return arc((radius - thickness, height), thickness, -90, 90, 6)


def _body(base: float, neck: float, height: float) -> list[Vec2]:
    """The foot, waisted stem and collar that all pieces share, in millimetres."""
    shares = (i / 10 for i in range(11))
    stem = [(neck + (0.72 * base - neck) * (1 - s) ** 3, 17 + (height - 21) * s) for s in shares]
    foot = [(0, 0), *_ring(base, 4, 4), *_ring(0.86 * base, 12, 3.5)]
    return [*foot, *stem, *_ring(neck + 8, height, 2.2), *_ring(neck + 4.5, height + 4.5, 1.7)]


PROFILES: dict[str, list[Vec2]] = {
    "pawn": [*_body(21, 6, 50), *arc((0, 67), 12.5, -55, 90, 10)],
    "rook": [*_body(24, 12, 68), (13, 76), (18, 82), (18, 95), (13, 95), (13, 89), (0, 89)],
    "bishop": [
        *_body(23, 6, 72),
        *arc((0, 90), 13, -55, 30, 7),
        (7.5, 104),
        *arc((0, 114), 4.5, -55, 90, 6),
    ],
    "queen": [
        *_body(27, 7.5, 98),
        *[(9 + 10 * (i / 7) ** 2.2, 106 + 27 * i / 7) for i in range(8)],
        *arc((0, 128), 13, 25, 75, 5),
        *arc((0, 146), 5.5, -55, 90, 8),
    ],
    "king": [
        *_body(28, 8, 102),
        *[(9.5 + 8 * (i / 5) ** 1.4, 110 + 26 * i / 5) for i in range(6)],
        *arc((0, 128), 15, 36, 90, 5),
    ],
}


def _piece(glb: Glb, name: str, material: int) -> int:
    profile = [(radius / 1000, height / 1000) for radius, height in PROFILES[name]]
    return glb.mesh(lathe(profile, 40 if name == "queen" else 24), material)


def _square(file: int, rank: int) -> Vec3:
    return (file + 0.2) * SQUARE, 0, -rank * SQUARE


def _grain(u: float, v: float) -> Vec3:
    """Maple and walnut squares."""
    is_light = (u < 0.5) == (v < 0.5)
    along, across = (u, v) if is_light else (v, u)
    figure = math.sin(math.tau * (17 * across + 0.4 * math.sin(math.tau * (along + 3 * across))))
    return scaled((0.8, 0.66, 0.46) if is_light else (0.25, 0.14, 0.09), 1 + 0.05 * figure)


def _add_table(glb: Glb) -> None:
    squares = glb.surface(roughness=0.42, texture=pictures.png(128, 128, _grain))
    walnut = glb.surface((0.05, 0.018, 0.008), roughness=0.45)
    centre = add(_square(0, 0), (-SQUARE / 2, 0, -SQUARE / 2))
    glb.node(glb.mesh(floor(8 * SQUARE, 8 * SQUARE, (4, 4)), squares), centre)
    glb.node(glb.mesh(box(8.6 * SQUARE, 0.02, 8.6 * SQUARE), walnut), add(centre, (0, -0.0102, 0)))
    glb.node(glb.mesh(box(1.4, 0.03, 1), walnut), (0, -0.035, 0.05))


def _add_queen(glb: Glb, brass: int) -> None:
    queen = glb.node(_piece(glb, "queen", brass), _square(1, 0))
    pearl = glb.mesh(sphere(0.0028, 12), brass)
    for x, z in arc((0, 0), 0.0185, 0, 330, 11):
        glb.node(pearl, (x, 0.135, z), parent=queen)


def _add_falling_king(glb: Glb, lacquer: int) -> None:
    rim = 0.027  # It tips over the edge of its foot.
    pivot = glb.node(None, add(_square(0, 0), (-0.02 - rim, 0, -0.02)))
    king = glb.node(_piece(glb, "king", lacquer), (rim, 0, 0), parent=pivot)
    glb.node(glb.mesh(box(0.007, 0.028, 0.006), lacquer), (0, 0.156, 0), parent=king)
    glb.node(glb.mesh(box(0.021, 0.007, 0.005), lacquer), (0, 0.159, 0), parent=king)
    angles = [0, 1, 3, 7, 13, 22, 34, 50, 72, 93, 88, 93]
    glb.animate(pivot, "rotation", [turn(Z, angle) for angle in angles])


def _add_pieces(glb: Glb) -> None:
    brass = glb.surface((0.95, 0.68, 0.3), roughness=0.27, metallic=1)
    lacquer = glb.surface((0.3, 0.004, 0.003), roughness=0.2)
    _add_queen(glb, brass)
    _add_falling_king(glb, lacquer)
    placings = [
        ("pawn", brass, [(2, -1)]),
        ("pawn", lacquer, [(-4, 1), (2, 4)]),
        ("bishop", brass, [(3, 2)]),
        ("rook", lacquer, [(-3, 4)]),
    ]
    for name, material, squares in placings:
        mesh = _piece(glb, name, material)
        for square in squares:
            glb.node(mesh, _square(*square))


def _add_festoons(glb: Glb, random: Random) -> None:
    cord = glb.surface((0.01, 0.01, 0.01))
    colours = [WARM, IVORY, WARM, AMBER, WARM, IVORY, ROSE, WARM, TEAL]
    strings: list[tuple[Vec3, Vec3, float, int, float]] = [
        ((-1.6, 0.95, -4), (2.6, 1.25, -7.5), 0.42, 17, 0.009),
        ((-3.2, 1.5, -11), (1.7, 0.92, -4.5), 0.5, 19, 0.01),
        ((-4, 0.4, -11), (4.5, 1.9, -15), 0.35, 26, 0.014),
    ]
    for start, end, drop, count, radius in strings:
        bulbs = [glb.mesh(sphere(radius, 8), glb.glow(c, random.uniform(20, 110))) for c in colours]
        path = sag(start, end, drop, count)
        glb.node(glb.mesh(tube(path, 0.002), cord))
        for point in path:
            glb.node(random.choice(bulbs), add(point, (0, random.uniform(-0.04, -0.015), 0)))


def _add_town(glb: Glb, random: Random) -> None:
    wall = glb.surface((0.012, 0.014, 0.025), roughness=1)
    glb.node(glb.mesh(floor(80, 80), wall), (0, -6, -30))
    lights = [(WARM, 4), (WARM, 12), (AMBER, 9), (IVORY, 3), (TEAL, 5)]
    windows = [glb.mesh(card(0.13, 0.13), glb.glow(*light)) for light in lights]
    for i in range(-8, 9):
        x, z, top = 2.0 * i, random.uniform(-58, -48), random.uniform(-0.6, 2.6)
        glb.node(glb.mesh(box(2.3, top + 6, 2), wall), (x, top / 2 - 3, z))
        for _ in range(3):
            place = x + random.uniform(-1, 1), random.uniform(-4.5, top - 0.2), z + 1.02
            glb.node(random.choice(windows), place)


def _add_traffic(glb: Glb) -> None:
    """Lamps that draw trails along the street below."""
    for colour, speed, places in [(ROSE, 2.2, (-4.3, 4.6)), (AMBER, -2.6, (-1.2,))]:
        lamp = glb.mesh(sphere(0.035, 8), glb.glow(colour, 45))
        for x in places:
            at_frame_6 = x, -0.9 + 0.12 * speed, -21 + speed
            ends = [add(at_frame_6, (speed * frames, 0, 0)) for frames in (-6, 18)]
            glb.animate(glb.node(lamp, ends[0]), "translation", ends, 24)


def _add_near_leaves(glb: Glb, random: Random) -> None:
    green = glb.surface((0.1, 0.3, 0.04), roughness=0.45)
    blade = glb.mesh(leaf(0.036), green)
    path = sag((-0.17, 0.15, 0.46), (-0.05, 0.205, 0.5), 0.008, 7)
    glb.node(glb.mesh(tube(path, 0.001), green))
    for i, point in enumerate(path):
        axis = random.uniform(-0.3, 0.3), random.uniform(-0.3, 0.3), 1
        glb.node(blade, point, turn(axis, (-150 if i % 2 else -15) + random.uniform(-20, 20)))


def model() -> Glb:
    glb, random = Glb(), Random(7)
    _add_table(glb)
    _add_pieces(glb)
    _add_festoons(glb, random)
    _add_town(glb, random)
    _add_traffic(glb)
    _add_near_leaves(glb, random)
    glb.light("point", (-0.36, 0.34, 0.26), (1, 0.78, 0.52), 1.1)
    glb.light("point", (0.45, 0.33, -0.45), (0.35, 0.6, 1), 0.7)
    return glb


def dusk(u: float, v: float) -> Vec3:
    """The blue hour ahead, and behind the camera the lit windows that the brass reflects."""
    around, up = math.tau * (u - 0.5), math.pi * (0.5 - v)
    direction = math.sin(around) * math.cos(up), math.sin(up), -math.cos(around) * math.cos(up)
    colour = mix((0.001, 0.005, 0.016), (0.014, 0.02, 0.05), math.exp(-abs(up) * 12))
    if up < 0:
        colour = mix(colour, (0.07, 0.035, 0.014), min(-up * 3, 1))
    for towards, tint, strength in [
        ((-1, 0.35, 0.6), IVORY, 1.5),
        ((1, 0.2, 0.5), WARM, 0.7),
        (Y, IVORY, 0.08),
    ]:
        distance = math.dist(direction, unit(towards))
        colour = add(colour, scaled(tint, strength * math.exp(-((distance / 0.42) ** 4))))
    return colour
