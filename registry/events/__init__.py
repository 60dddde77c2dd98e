"""Events and series: notifying, approving, moving and cancelling them."""
