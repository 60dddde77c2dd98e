"""From an upload to a result that can be submitted. Nothing here changes state."""
