"""Exit statuses."""

FINE = 0
FAILED = 1
"""Ollama would refuse, or a check or comparison failed."""
UNUSABLE = 2
"""Wrong usage, unreadable input, or a limit passed."""
DECLINED = 3
BUG = 70

# What a shell reports for a program that SIGINT or SIGPIPE has ended.
INTERRUPTED = 130
PIPE_CLOSED = 141

OF_ERROR_KIND = {"ollama": FAILED, "input": UNUSABLE, "limit": UNUSABLE, "declined": DECLINED}
