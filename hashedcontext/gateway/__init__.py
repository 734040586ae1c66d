"""The same rewriting in front of an engine, or inside a client."""
