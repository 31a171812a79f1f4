"""Read and write ONNX models."""

from graphs.formats.onnx_io.reader import read_onnx
from graphs.formats.onnx_io.writer import write_onnx

__all__ = ["read_onnx", "write_onnx"]
