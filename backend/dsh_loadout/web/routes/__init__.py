"""Declares the routes, in one file for each noun."""
