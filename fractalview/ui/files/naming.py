"""Asking where to save."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from fractalview.ui.dialogs import confirm


def ask_for_path(
    window: QWidget,
    title: str,
    kind: str,
    suggestion: Path,
    also: tuple[str, ...] = (),
    written: Callable[[Path], Path] = Path,
) -> Path | None:
    """A path with the suggestion's extension or one of `also`. The user is content to replace the file `written`."""
    suffixes = (suggestion.suffix, *also)
    pattern = f"{kind} ({' '.join(f'*{suffix}' for suffix in suffixes)})"
    while True:
        # The dialog's own question would be about the name as typed, before it has its extension.
        options = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(window, title, str(suggestion), pattern, options=options)
        if not name:
            return None
        suggestion = Path(name if name.lower().endswith(suffixes) else name + suffixes[0])
        if may_replace(window, written(suggestion)):
            return suggestion


def may_replace(window: QWidget, path: Path) -> bool:
    return not os.path.lexists(path) or confirm(window, f"{path.name} already exists. Replace it?")
