"""Joins the packages into a working stack. Each is imported on demand, so that plain planning starts fast."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from clamp_core.config import Models

if TYPE_CHECKING:
    from perception_bridge.perceiver import CameraPerceiver


def folder_perceiver(folder: Path, models: Models) -> CameraPerceiver:
    from perception_bridge.build import build_perceiver
    from perception_bridge.sources.folder import FolderSource

    return build_perceiver(FolderSource(folder), models)
