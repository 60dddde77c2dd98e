"""The bulk load of past results: check everything, then post in short batches."""
