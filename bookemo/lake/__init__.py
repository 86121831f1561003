"""The Parquet lake: files, shards, state and the single writer."""
