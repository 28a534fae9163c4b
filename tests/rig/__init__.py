"""Gives tests and benchmarks a private home, the real harness, a mock model and Chromium."""
