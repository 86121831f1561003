"""From reviews' scores to books' profiles: votes, shares, lift, moods and clusters."""
