"""A detector that takes masks and names from another node: the simulator's truth, for fast runs."""

from collections import deque
from functools import partial
from typing import Any

import numpy as np
from clamp_msgs.msg import Masks

from clamp_core.frame import Frame
from clamp_core.image_messages import raw_rows
from clamp_core.protocols import Detection, KnownLabel
from clamp_core.ros.clients import Deadline
from clamp_core.transforms import stamp_of

_TOPIC = "sim/masks"
_WAIT = 5.0
_KEPT = 15


class MaskTopicDetector:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._recent: deque[Any] = deque(maxlen=_KEPT)
        self._subscription = node.create_subscription(Masks, _TOPIC, self._keep, 5)

    def find(self, frame: Frame) -> list[Detection]:
        def since_frame() -> list[Any]:
            return [masks for masks in self._recent.copy() if stamp_of(masks.header) >= frame.stamp]

        Deadline(_WAIT, self._subscription.topic_name).until(since_frame, absent=True)
        masks = since_frame()[0]
        indices = raw_rows(masks.indices, np.dtype(np.uint8), _TOPIC)
        return [
            Detection(indices == i, partial(KnownLabel, label)) for i, label in enumerate(masks.labels, 1)
        ]

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _keep(self, masks: Any) -> None:
        self._recent.append(masks)
