"""GE exactly as it behaves, with its statuses and its silent losses.

The stand-in headers forward here, so that C++ is tested against what it will really meet. The
public API is the strict face of this layer: it raises where GE would lose something.
"""
