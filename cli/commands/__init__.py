"""One module for each command. Those that need the translator import it when they run."""
