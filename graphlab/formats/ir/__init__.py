"""Writing OpenVINO IR."""
