"""What happened: organisers, events, results, players, the action log and jobs."""
