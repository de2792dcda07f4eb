"""From RGB-D frames to named entities and their relations."""
