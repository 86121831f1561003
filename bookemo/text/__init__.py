"""From a review as it was written to what the scorers read."""
