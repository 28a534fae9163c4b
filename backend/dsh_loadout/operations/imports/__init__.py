"""Imports from other tools. Each thing found becomes a step, which a preview shows and an import carries out."""
