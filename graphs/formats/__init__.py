"""Reading and writing networks: JSON, ONNX, .nnet and PyTorch."""
