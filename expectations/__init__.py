"""The Great Expectations suites that rows pass before they are published."""
