"""The wheels of TensorFlow, PyTorch and JAX, and the proofs that they compute."""
