"""Holds the readers and editors for the text formats that we meet."""
