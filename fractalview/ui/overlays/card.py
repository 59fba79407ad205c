"""The plate that notes over the picture are written on."""

from PySide6.QtWidgets import QFrame, QHBoxLayout


class Card(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(12, 7, 12, 7)
        self.row.setSpacing(10)
        self.setStyleSheet("#card { background: palette(window); border-radius: 6px }")
        self.hide()
