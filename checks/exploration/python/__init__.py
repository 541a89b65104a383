"""Watching Python callbacks: their source is rewritten so that it reports what it does."""

from gentask.checks.exploration.python.watcher import PythonWatcher

__all__ = ["PythonWatcher"]
