#!/usr/bin/env python3
"""Writes every file in scenes/models again. Needs nothing but Python 3.10."""

from pathlib import Path

import pictures
import showcase
import studies


def main() -> None:
    folder = Path(__file__).resolve().parent.parent / "models"
    (folder / "showcase.glb").write_bytes(showcase.model().to_bytes())
    (folder / "dusk.exr").write_bytes(pictures.exr(128, 64, showcase.dusk))
    for make in studies.MODELS:
        (folder / f"{make.__name__}.glb").write_bytes(make().to_bytes())


if __name__ == "__main__":
    main()
