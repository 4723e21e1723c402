"""The repository's own tools. Run one from the root as `python -m tools.<name>`."""
