"""What every subject builds on: changes, refusals, the clock, bulk SQL, jobs and the uploads folder."""
