"""A title certificate: its code and its PDF. The editions' booklet shares its fonts and ornaments."""
