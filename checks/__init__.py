"""Whatever judges: rules, node variants, the C++ comparison and the pytest plugin."""
