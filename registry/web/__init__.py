"""What the public site, the organisers' pages and the desk share."""
