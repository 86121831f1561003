"""Two readings of a review: the paper's and the model's."""
