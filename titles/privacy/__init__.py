"""What we hold on a person: exporting it, and erasing it."""
