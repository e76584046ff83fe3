"""Trains the heads of the `fast` and `quality` presets: `python -m onnx_models.training --help`."""
