"""The engine for an index that several machines share."""
