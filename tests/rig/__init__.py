"""What tests and benchmarks drive the product with: a private home, the real harness, a mock model, Chromium."""
