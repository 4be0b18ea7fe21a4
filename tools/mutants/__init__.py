"""Test the checks: change each worked solution in one place, and see that its check notices."""
