"""Honest measurements of speed: the ladder from plain Python to our GPU path, and a suite of scenes."""
