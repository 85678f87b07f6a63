"""Turns the built executables into what users install (docs/releases.md)."""
