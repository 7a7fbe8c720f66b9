"""Real servers on loopback, as fixtures. Each skips its tests if it is not installed."""
