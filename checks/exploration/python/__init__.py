"""Watching Python callbacks, by rewriting their source so that it reports what it does."""

from gentask.checks.exploration.python.watcher import PythonWatcher

__all__ = ["PythonWatcher"]
