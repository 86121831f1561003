"""Checks: what must hold before rows are published, and how a night compares with others."""
