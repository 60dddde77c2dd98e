"""What every part of the API shares: reading requests, their values, and the shape of errors."""
