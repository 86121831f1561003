"""What can go wrong with a site. The class decides what happens next."""

from bookemo.errors import BookemoError, TransientError


class SiteError(BookemoError):
    """One request that gave nothing usable. Other requests may still succeed."""


class FlakyReplyError(SiteError, TransientError):
    """A reply that is worth asking for again."""


class EmptyPageError(FlakyReplyError):
    """A page with no book: real books sometimes come this way, and missing ones always do."""


class NotFoundError(SiteError):
    """An address that the site does not have."""


class ForbiddenError(SiteError):
    """An address that robots.txt forbids. It was not requested."""


class LayoutError(SiteError):
    """A whole reply that is not laid out as we expect."""

    def __init__(self, message: str, page: str = "") -> None:
        super().__init__(message)
        self.page = page


class SiteClosedError(SiteError):
    """A site that blocks us or is down, and is asked nothing more in this run."""


class BudgetSpentError(BookemoError):
    """The run has made all the requests that it may. Not a failure: the rest waits."""
