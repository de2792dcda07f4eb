"""The Python client of a running CLAMP stack. It needs ROS."""

from clamp_bringup.ros.client import Client
from clamp_core.errors import ClampError, DeadlineError
from clamp_core.ros.codes import PeerLostError

__all__ = ["ClampError", "Client", "DeadlineError", "PeerLostError"]
