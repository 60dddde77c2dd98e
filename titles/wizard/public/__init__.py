"""The Wizard scheme's public pages."""
