"""Run a model on tensors of exact affine forms, and record the network that it computes."""
