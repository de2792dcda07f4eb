"""Quality-of-service profiles."""

from rclpy.qos import DurabilityPolicy, QoSProfile

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For state such as the latest scene, which a late subscriber should still get."""

STATIC_TF = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)

REQUESTS = QoSProfile(depth=256)
"""At the default depth of ten, a burst of requests loses some, and their callers get no answer at all."""

ACTION_OPTIONS = {f"{part}_service_qos_profile": REQUESTS for part in ("goal", "result", "cancel")}
