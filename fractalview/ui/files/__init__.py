"""Scenes and pictures on their way in and out: files, the clipboard, drag and drop."""
