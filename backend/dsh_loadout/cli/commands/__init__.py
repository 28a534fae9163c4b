"""One file per command, or per pair of opposites. Each is imported only when it runs."""
