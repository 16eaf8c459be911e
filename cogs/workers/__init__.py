"""The worker processes that compute answers and render charts, off the event loop."""
