"""What a kernel's entry takes, and whether a task loads just that."""
