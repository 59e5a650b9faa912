"""The measured figures in the docs: `python -m tests.experiments NAME`. These are not tests."""
