"""Asking where to save."""

import os
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from fractalview.ui.dialogs import confirm


def ask_for_path(window: QWidget, title: str, kind: str, suggestion: Path) -> Path | None:
    """A path with the suggestion's extension, which the user is content to replace if it exists."""
    suffix = suggestion.suffix
    while True:
        # The dialog's own question would be about the name as typed, before it has its extension.
        options = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(window, title, str(suggestion), f"{kind} (*{suffix})", options=options)
        if not name:
            return None
        suggestion = Path(name if name.lower().endswith(suffix) else name + suffix)
        if not os.path.lexists(suggestion) or confirm(window, f"{suggestion.name} already exists. Replace it?"):
            return suggestion
