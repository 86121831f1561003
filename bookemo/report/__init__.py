"""The static report, and the page that sets books side by side."""
