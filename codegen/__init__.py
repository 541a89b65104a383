"""Python callbacks to C++."""
