"""Prefect tasks: thin, retryable wrappers that take a lake's address and pass no rows."""
