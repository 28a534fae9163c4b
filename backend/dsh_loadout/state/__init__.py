"""What the daemon knows, and how it reaches pages and bridges."""
