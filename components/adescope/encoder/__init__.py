"""From tokens to vectors: the input both encoders share, and the ONNX Runtime one."""
