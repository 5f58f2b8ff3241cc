"""Renders each camera that `lensref samples` wrote, with Blender as the outside engine.

Blender's own depth of field, motion blur and pixel filter are switched off: the cameras supply all
three. They must be perspective and right-handed, which is the default.

    blender -b scene.blend --python render_samples.py -- samples.json frames
    blender -b --python render_samples.py -- samples.json frames --gltf scene.glb
"""

# mypy: disable-error-code="import"

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

Z_UP_FROM_Y_UP = Matrix.Rotation(math.pi / 2, 4, "X")


def import_gltf(path: Path, fps: float) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    render = bpy.context.scene.render
    render.fps, render.fps_base = (
        round(fps),
        round(fps) / fps,
    )  # The import turns seconds to frames.
    vars(np).setdefault(
        "bool", bool
    )  # Blender 3.4's importer needs this name, which NumPy dropped.
    bpy.ops.import_scene.gltf(filepath=str(path))


def prepare(document: dict[str, Any], shading_samples: int) -> None:
    """Makes the scene a pinhole render at pixel centres, through a new camera."""
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("lensref", bpy.data.cameras.new("lensref"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.sensor_fit = "HORIZONTAL"
    scene.camera.data.clip_start = document["options"]["near"]
    scene.camera.data.clip_end = document["options"].get("far", 1e5)

    render = scene.render
    render.resolution_x, render.resolution_y = document["width"], document["height"]
    render.resolution_percentage = 100
    render.engine = "CYCLES"
    render.use_motion_blur = render.use_compositing = False
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    scene.cycles.pixel_filter_type, scene.cycles.filter_width = "BLACKMAN_HARRIS", 0.01
    scene.cycles.samples, scene.cycles.use_denoising = shading_samples, False


def render_sample(sample: dict[str, Any], output: Path) -> None:
    scene = bpy.context.scene
    whole, part = divmod(sample["frame"], 1)
    scene.frame_set(int(whole), subframe=part)
    scene.camera.matrix_world = Z_UP_FROM_Y_UP @ Matrix(sample["world_from_view"])

    # Blender takes no projection matrix. Its shift moves the frame, in widths of the picture.
    camera = scene.camera.data
    camera.lens = sample["projection"][0][0] * camera.sensor_width / 2
    x, y = sample["ndc_offset"]
    camera.shift_x = -x / 2
    camera.shift_y = -y / 2 * scene.render.resolution_y / scene.render.resolution_x

    scene.cycles.seed = sample["index"]  # So that the noise of shading averages out too.
    scene.render.filepath = str(output.resolve())
    bpy.ops.render.render(write_still=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="render_samples.py", description=__doc__)
    parser.add_argument("samples", type=Path, help="what `lensref samples` wrote")
    parser.add_argument("folder", type=Path, help="where sample.####.exr go")
    parser.add_argument("--gltf", type=Path, help="render this, and not the open .blend")
    parser.add_argument("--shading-samples", type=int, default=1, help="for each frame")
    args = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])

    document = json.loads(args.samples.read_text())
    options = document["options"]
    is_perspective = "orthographic_width" not in document["camera"]
    if (options["handedness"], options["clip_y"]) != ("right", "up") or not is_perspective:
        parser.error("the cameras must be perspective and right-handed, with clip y up")
    if args.gltf:
        import_gltf(args.gltf, document["time"]["fps"])
    prepare(document, args.shading_samples)
    for sample in document["samples"]:
        render_sample(sample, args.folder / f"sample.{sample['index']:04}.exr")


if __name__ == "__main__":
    main()
