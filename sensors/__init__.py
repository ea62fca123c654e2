"""Sensors and schedules that chain the five jobs."""
