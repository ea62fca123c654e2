"""Which files hold a task's labels. Sensors call this often, so it imports nothing heavy."""

from chartsift.store.files import input_files as gold_files

__all__ = ["gold_files"]
