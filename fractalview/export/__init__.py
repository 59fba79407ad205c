"""Writing pictures and videos to files."""
