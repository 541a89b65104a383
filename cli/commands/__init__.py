"""One module for each command. Only that of the command that runs is imported."""
