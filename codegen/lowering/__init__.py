"""From Python functions to the typed IR. What C++ could not match is refused at its line."""
