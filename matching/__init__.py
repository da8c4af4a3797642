"""Holds halfpix against the libraries that docs/matching.md says it matches."""
