"""Works with files, processes and the network. All platform-specific code lives here."""
