"""Books and reviews from Goodreads, and missing details from Open Library and Google Books."""
