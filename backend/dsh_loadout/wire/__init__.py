"""Defines every shape that crosses a process boundary. The TypeScript types are generated from these."""
