"""Name a book, find its neighbours, search by feeling and recommend."""
