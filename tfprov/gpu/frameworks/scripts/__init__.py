"""Programs for an environment's own Python, which for TensorFlow may be 2.7."""
