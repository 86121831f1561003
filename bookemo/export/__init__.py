"""Take a lake's tables away, as CSV or as a frozen Parquet snapshot."""
