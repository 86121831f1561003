"""Compare methods on a user's labels, measure raters' agreement and train new scores."""
