"""The failures that a user can act on."""


class FractalviewError(Exception):
    """Its message is shown as it is, with no traceback."""


class SceneError(FractalviewError, ValueError):
    """A scene, or text that describes one, is malformed or past a limit."""


class TooLargeError(FractalviewError):
    """The job needs more memory than the machine has free."""


class GpuError(FractalviewError):
    """The GPU cannot be used."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(f"{reason} {remedy}")
        self.reason, self.remedy = reason, remedy
