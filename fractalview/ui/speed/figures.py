"""How the speed views write and draw a figure."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import QLabel

COLOURS = {"cpu": QColor("#3f8efc"), "gpu": QColor("#f28e2b")}  # apart to every eye, on light and on dark
TIMES = "\N{MULTIPLICATION SIGN}"
NUMBERS = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def factor(ratio: float) -> str:
    """To two figures or more, and as a fraction when it is well below 1."""
    if ratio < 0.1:
        return f"1/{1 / ratio:,.0f}"
    return f"{ratio:,.{2 if ratio < 0.995 else 1 if ratio < 9.95 else 0}f}{TIMES}"


def rate(steps: float) -> str:
    for scale, name in (1e12, "trillion"), (1e9, "billion"), (1e6, "million"):
        if scale <= steps < 1e15:
            return f"{steps / scale:.{1 if steps < 99.95 * scale else 0}f} {name}"
    return f"{steps:,.0f}" if steps < 1e6 else f"{steps:.1e}".replace("+", "")


def decade(power: int) -> str:
    """A power of ten of a second."""
    return f"{10**power:,} s" if power >= 0 else f"{10.0 ** (power + 3):g} ms"


def caption(text: str = "", *, strong: bool = False, quiet: bool = False, wraps: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    if strong:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    if quiet:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def draw_bar(painter: QPainter, track: QRectF, share: float, colour: QColor) -> None:
    if share > 0:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(QRectF(track.x(), track.y(), max(1.5, share * track.width()), track.height()), 2, 2)
        painter.restore()


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(opacity * colour.alpha()))
