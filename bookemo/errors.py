"""Errors that a user is meant to read. Each names the input, the fault and what to do next."""


class BookemoError(Exception):
    """The base of every expected failure. Unless it is transient, retrying will not help."""


class TransientError(BookemoError):
    """A failure that may heal by itself, and so is retried."""


class InputError(BookemoError):
    """A file, setting or argument that cannot be used as it is."""


class LakeError(BookemoError):
    """A lake that is missing, damaged or of another format."""


class LockedError(LakeError):
    """A lake that another run is writing to."""


class CheckError(BookemoError):
    """A shard or table that failed its checks as a whole, and was not published."""
