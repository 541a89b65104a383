"""Running a callback's tasks on the modelled runtime."""
