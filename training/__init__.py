"""Rebuilds bookemo's model from a data folder: `python -m training DATA`."""
