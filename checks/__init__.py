"""Whatever judges: rules, node variants, the C++ comparison and the pytest plugin.

pytest imports this package in every project, for the plugin, so it imports nothing itself.
"""
