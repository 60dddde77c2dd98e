"""Mail: decisions and reminders for organisers, and a digest for staff."""
