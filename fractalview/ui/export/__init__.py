"""Pictures and videos on their way out: a dialog for each, and the work that follows in the background."""
