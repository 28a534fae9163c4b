"""Pure readers and editors for the text formats we meet."""
