"""The extension manager for DeepSeek Harness."""

__version__ = "0.2.0"
