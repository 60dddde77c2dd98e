"""The Wizard scheme's pages at the desk."""
