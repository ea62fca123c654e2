"""The kinds of task, each behind one interface."""
