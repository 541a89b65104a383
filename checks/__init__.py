"""Everything that finds mistakes: rules, variants, C++ runs, repositories and the pytest plugin.

pytest imports this package in every project to load the plugin, so it must import nothing itself.
"""
