"""GPUs in Docker and Podman."""
