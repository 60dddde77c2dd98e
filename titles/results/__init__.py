"""Results: uploading, submitting, approving and correcting them."""
