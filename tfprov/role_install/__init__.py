"""Installs the roles and collections of a requirements.yml, and pins them in its lock file."""
