"""Reads reviews with a snapshot: parse, modifications, aspects, opinions, polarity."""

import os

# onnxruntime would otherwise start reporting to its maker as soon as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
