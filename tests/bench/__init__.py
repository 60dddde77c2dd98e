"""`make bench`: the real code beside a bare baseline, in the same run, on made-up data."""
