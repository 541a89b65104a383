"""The `gentask` command: arguments and display."""
