"""List the entities in an RGB-D frame, or in several views of one table."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from clamp_bringup.cli import frames, options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError
from clamp_core.frame import Frame
from clamp_core.pictures import write_picture
from clamp_core.scene import Entity, Scene

_OVERLAY_FORMATS = ["PNG", "JPEG", "WEBP", "BMP", "TIFF"]
_MOST_VIEWS = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("frame", type=Path, metavar="FRAME", help=frames.FRAME_HELP)
    parser.add_argument(
        "more", type=Path, nargs="*", metavar="FRAME", help="further views, each with the camera's pose"
    )
    parser.add_argument("--overlay", type=Path, metavar="FILE", help="save a picture of what was found")
    parser.add_argument(
        "--masks", type=Path, metavar="FILE", help="save a PNG in which the value n marks the nth entity"
    )
    parser.add_argument(
        "--look-for",
        action="append",
        default=[],
        metavar="PHRASE",
        help="say which entities match; may be repeated",
    )
    frames.add_frame_options(parser)
    options.add_model_options(parser, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    from PIL import Image

    phrases = [phrase.lower() for phrase in arguments.look_for]
    if arguments.more:
        return outcome_of(_merged(arguments, phrases))
    perceiver = frames.perceiver_for(frames.open_frame(arguments.frame, arguments), arguments)
    if arguments.overlay:
        _check_picture(arguments.overlay, arguments.frame, "overlay", _OVERLAY_FORMATS)
    if arguments.masks:
        _check_picture(arguments.masks, arguments.frame, "masks", ["PNG"])
        if arguments.overlay and arguments.overlay.resolve() == arguments.masks.resolve():
            raise InputError("--overlay and --masks name the same file. Give each its own.")
    scene = perceiver.perceive(phrases)
    if arguments.overlay:
        write_picture(arguments.overlay, perceiver.overlay())
    if arguments.masks:
        write_picture(arguments.masks, Image.fromarray(perceiver.numbered_masks()))
    return outcome_of(scene)


def _merged(arguments: Namespace, phrases: list[str]) -> Scene:
    from perception_bridge.merging import merge_scenes

    paths = [arguments.frame, *arguments.more]
    if arguments.overlay or arguments.masks:
        raise InputError("--overlay and --masks are for one frame. Ask for each frame's alone.")
    if len(paths) > _MOST_VIEWS:
        raise InputError(f"At most {_MOST_VIEWS} views are merged. Leave some out.")
    scenes = []
    for path in paths:
        scene = frames.perceiver_for(frames.open_frame(path, arguments), arguments).perceive(phrases)
        if scene.frame is None or scene.frame.camera_pose is None:
            raise InputError(
                f"{path} lacks the camera's pose, which merging needs. Add pose_in_base to its camera file."
            )
        scenes.append(scene)
    return merge_scenes(scenes)


def outcome_of(scene: Scene) -> Outcome:
    frame = scene.frame
    assert frame, "a scene that was perceived here has its frame"
    message = f"Found {len(scene.entities)} {'entity' if len(scene.entities) == 1 else 'entities'}."
    rests = {relation.subject: f"{relation.kind} {relation.target}" for relation in scene.relations}
    details = {
        "frame": frame.scene_frame,
        "entities": [_as_json(entity) for entity in scene.entities],
        "relations": list(map(asdict, scene.relations)),
        "warnings": list(frame.warnings),
    }
    lines = [_line(entity, rests[entity.name]) for entity in scene.entities]
    return Outcome("ok", message, details, [*lines, f"{message} {_frame_note(frame)}"])


def _frame_note(frame: Frame) -> str:
    note = f"Positions are in the frame '{frame.scene_frame}'"
    if frame.camera_pose is None:
        return f"{note}, whose origin is under the camera: the camera's pose is unknown."
    return f"{note}."


def _check_picture(path: Path, frame: Path, what: str, formats: list[str]) -> None:
    from PIL import Image

    if Image.registered_extensions().get(path.suffix.lower()) not in formats:
        endings = ".png or .jpg" if "JPEG" in formats else ".png"
        raise InputError(f"Cannot save the {what} as {path}. Give a name that ends in {endings}.")
    if path.resolve().parent == frame.resolve() and path.stem.lower() in ("color", "depth"):
        raise InputError(f"The {what} would replace the frame's own {path.name}. Give another name.")
    options.prepare_folder(path.parent)


def _as_json(entity: Entity) -> dict[str, object]:
    return {
        "name": entity.name,
        "label": entity.label,
        "color": entity.color,
        "kind": entity.kind,
        "box": entity.box,
        "phrases": entity.phrases,
        "position": [round(value, 4) for value in entity.position],
        "extent": [round(value, 4) for value in entity.extent],
        "yaw": round(entity.yaw, 3),
        "scores": dict(entity.scores),
        "opening": asdict(entity.opening) if entity.opening else None,
        "handle": asdict(entity.handle.pose) if entity.handle else None,
        "cut_off": entity.cut_off,
        "clipped": entity.clipped,
        "partly_hidden": entity.partly_hidden,
    }


def _line(entity: Entity, rests: str) -> str:
    position = " ".join(f"{value:6.3f}" for value in entity.position)
    size = " x ".join(f"{value:.3f}" for value in entity.extent)
    matches = f"  matches: {', '.join(entity.phrases)}" if entity.phrases else ""
    near = f"  near: {', '.join(entity.near_phrases)}" if entity.near_phrases else ""
    return f"{entity.name:20} {entity.kind:9}  at {position}  size {size}  {rests}{matches}{near}"
