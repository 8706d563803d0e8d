from tests.gpu.frameworks.indexes import index, requests, start_host

__all__ = ["index", "requests", "start_host"]
