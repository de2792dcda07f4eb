"""The perception node."""

import time
from importlib.util import find_spec
from typing import Any

import numpy as np
from clamp_msgs.action import Perceive
from clamp_msgs.msg import EntitySet
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from clamp_core.cell.address import Address
from clamp_core.cell.settings import CellConfig
from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.errors import ClampError, InputError
from clamp_core.frame import Frame
from clamp_core.interrupt import interrupted_by
from clamp_core.protocols import Detector
from clamp_core.ros.camera import COLOR_TOPIC, DEPTH_TOPIC
from clamp_core.ros.conversions import scene_message, solid_from, view_message
from clamp_core.ros.geometry import header, image_message, transform_message
from clamp_core.ros.jobs import Job, StageReporter
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_core.ros.qos import LATCHED
from clamp_core.scene import Scene
from perception_bridge.build import build_perceiver, loaded_detector
from perception_bridge.ros.camera import TopicSettings, TopicSource
from perception_bridge.ros.collision_objects import CollisionObjects
from perception_bridge.ros.depth_topic import DepthTopic
from perception_bridge.ros.frames import EntityFrames
from perception_bridge.ros.markers import scene_markers
from perception_bridge.ros.masks import MaskTopicDetector
from perception_bridge.ros.parameters import declare_camera_parameters, depth_unit_of, mounting_of
from perception_bridge.sources.emulator import EmulatorCamera
from perception_bridge.sources.steady import SteadyDepth

_MAX_WAITING = 4
_MAX_PHRASES = 200
_MAX_SOLIDS = 256


class PerceptionNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("perception", _MAX_WAITING)
        self.declare("color_topic", COLOR_TOPIC, "Colour images, plain or compressed.")
        self.declare(
            "depth_topic", DEPTH_TOPIC, "Depth images, plain or compressed. Unaligned ones are registered."
        )
        self.declare(
            "info_topic", "", "The colour camera's info. Empty for the camera_info beside color_topic."
        )
        declare_camera_parameters(self)
        self.declare(
            "require_pose", True, "If false, a camera of unknown pose gives scenes in the frame 'table'."
        )
        self.declare("require_fresh", True, "Use only images taken after the request. False suits bags.")
        self.declare("camera_timeout", 5.0, "Seconds to wait for a usable frame.", (0.1, 600.0))
        self.declare("max_skew", 0.1, "Seconds by which colour and depth stamps may differ.", (0.0, 10.0))
        self.declare("period", 0.0, "Seconds between looks that nobody asked for; 0 for none.", (0.0, 3600.0))
        self.declare_workspace()
        self.declare("detector", "models", "models; or fast, for masks and names from the simulator's truth.")
        self.declare("emulator", "", "The address of 'clamp emulate', to use its camera in place of topics.")
        self.declare_models(
            segmenter="The SAM 2 model: a hub name or a folder.",
            namer="A vision-language model that offers further names; or none.",
            matcher="The SigLIP model that picks names and matches phrases.",
            pointer="A Molmo model or its server, in place of the namer and the matcher; or none.",
        )
        self.declare("things", "", "A file of taught things, or none. Empty for the user's own.")
        self.declare("frame_prefix", "", "Goes before an entity's name, in the name of its TF frame.")
        self.declare("moveit", False, "Write each scene's entities into MoveIt's planning scene.")
        self._frames = EntityFrames(self)
        self._detections = None
        if find_spec("vision_msgs"):
            from perception_bridge.ros.detections import Detections

            self._detections = Detections(self)
        self._collision_objects: CollisionObjects | None = None
        self._entities = self.create_publisher(EntitySet, "perception/entities", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "perception/markers", LATCHED)
        self._overlay = self.create_publisher(Image, "perception/overlay", LATCHED)
        self._table_tf = self.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._depth_topic = DepthTopic(self)
        self._inputs: list[TopicSource | MaskTopicDetector] = []
        self._last_look = -float("inf")
        self.create_timer(0.5, self._look_if_due, clock=self.wall_clock)
        self.jobs.serve_action(Perceive, "perception/perceive", self._perceive)

    def set_up(self) -> None:
        setting = self.setting
        config = self.cell_config()
        self._collision_objects = CollisionObjects(self) if setting("moveit") else None
        if setting("emulator"):
            address = Address.parse(setting("emulator"))
            emulator = EmulatorCamera(address)
            self._source: EmulatorCamera | TopicSource = emulator
            self._depth_topic.poll(emulator)
            config = config.with_fixtures_of_emulator(address)
        else:
            self._source = self._topics(config)
        source = SteadyDepth(self._source) if setting("require_fresh") else self._source
        stages = {name: setting(name) for name in ("segmenter", "namer", "matcher", "pointer", "device")}
        models = Models.of_profile(setting("profile"), things=setting("things"), **stages)
        workspace = config.work_box
        self._perceiver = build_perceiver(source, models, workspace, self._detector(models, workspace))

    def _topics(self, config: CellConfig) -> TopicSource:
        setting = self.setting
        settings = TopicSettings(
            color_topic=self.topic_setting("color_topic"),
            depth_topic=self.topic_setting("depth_topic"),
            info_topic=self.topic_setting("info_topic") if setting("info_topic") else "",
            mounting=mounting_of(self, setting("require_pose"), config.camera.calibration),
            timeout=setting("camera_timeout"),
            max_skew=setting("max_skew"),
            require_fresh=setting("require_fresh"),
            depth_unit=depth_unit_of(self),
        )
        source: TopicSource = TopicSource(self, settings, lambda: self._depth_topic.forward(source))
        self._inputs.append(source)
        return source

    def tear_down(self) -> None:
        self._depth_topic.stop()
        if self._collision_objects:
            self._collision_objects.close()
        self._collision_objects = None
        while self._inputs:
            self._inputs.pop().close()

    def trouble(self) -> ClampError | None:
        return self._source.trouble() if isinstance(self._source, TopicSource) else None

    def _detector(self, models: Models, workspace: Workspace) -> Detector:
        if self.setting("detector") == "fast":
            self.get_logger().warning("Fast detector: masks and names come from the simulator's truth.")
            if isinstance(self._source, EmulatorCamera):
                return self._source
            masks = MaskTopicDetector(self)
            self._inputs.append(masks)
            return masks
        if self.setting("detector") != "models":
            raise InputError(f"The detector is models or fast, not '{self.setting('detector')}'.")
        return loaded_detector(models, workspace)

    def _look_if_due(self) -> None:
        period = self.setting("period")
        is_due = period > 0 and time.monotonic() > self._last_look + period
        if is_due and self.jobs.accepting and not self.jobs.running:
            self.executor.create_task(
                self.jobs.run, self._perceive, Perceive.Goal(), Perceive.Result(), Job()
            )

    def _perceive(self, goal: Any, result: Any, job: Job) -> None:
        if len(goal.phrases) > _MAX_PHRASES:
            raise InputError(f"At most {_MAX_PHRASES} phrases can be looked for at once.")
        if len(goal.robot) > _MAX_SOLIDS:
            raise InputError(f"The robot has {len(goal.robot)} solids. Give at most {_MAX_SOLIDS}.")
        robot = [solid_from(solid) for solid in goal.robot]
        progress = StageReporter(job, Perceive.Feedback(stage="waiting"))
        with interrupted_by(progress), self.jobs.turn():
            progress.stage("looking")
            try:
                scene = self._perceiver.perceive([phrase.lower() for phrase in goal.phrases], robot)
            finally:
                self._last_look = time.monotonic()
            frame = self._perceiver.frame
            assert frame and scene.view, "a scene comes from a frame"
            optical = header(frame.optical_frame, frame.stamp)
            result.scene = scene_message(scene, header(frame.scene_frame, frame.stamp))
            result.image = image_message(frame.color, "rgb8", optical)
            result.view = view_message(scene.view, result.scene.header)
            if frame.camera_pose is None:
                self._publish_table_frame(frame, scene)
            self._overlay.publish(image_message(np.asarray(self._perceiver.overlay()), "rgb8", optical))
            self._show(scene, result.scene)

    def _show(self, scene: Scene, message: Any) -> None:
        self._entities.publish(message)
        self._markers.publish(scene_markers(message))
        self._frames.show(message, self.setting("frame_prefix"))
        if self._detections:
            self._detections.show(message)
        if self._collision_objects:
            self._collision_objects.show(scene, message.header)

    def _publish_table_frame(self, frame: Frame, scene: Scene) -> None:
        table_in_camera = np.linalg.inv(scene.camera_pose)
        transform = transform_message(frame.optical_frame, frame.scene_frame, table_in_camera, frame.stamp)
        self._table_tf.publish(TFMessage(transforms=[transform]))


def main() -> None:
    run_node(PerceptionNode)
