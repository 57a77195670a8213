"""A graph editor for OpenVINO models that lives in a Jupyter notebook."""

import os

# Importing OpenVINO sends a usage event to Intel unless this is set first.
os.environ.setdefault("OPENVINO_TELEMETRY_OPTOUT", "1")
