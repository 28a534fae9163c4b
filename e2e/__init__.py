"""Tests with the official harness, a mock model and Chromium. They are a package so as to share one browser."""
