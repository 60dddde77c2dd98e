"""What spans every app: settings, URLs, the list of desk pages, the commands, backups and the demo."""

__version__ = "3.0.0"
