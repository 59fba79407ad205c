"""Other programs' files. docs/formats.md says what carries over, and how each sign was checked."""
