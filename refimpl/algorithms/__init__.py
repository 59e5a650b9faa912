"""The textbook: arrays in, arrays out. This folder needs numpy alone, and runs wherever copied."""
