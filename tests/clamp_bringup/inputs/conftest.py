import pytest

from tests.perception_bridge.depth_blobs import DepthBlobs


@pytest.fixture(autouse=True)
def without_models(monkeypatch):
    monkeypatch.setattr("perception_bridge.build.build_detector", DepthBlobs)
