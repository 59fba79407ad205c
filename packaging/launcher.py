"""The script of both frozen launchers."""

import sys
from pathlib import Path

from fractalview.__main__ import main, window

if Path(sys.executable).stem == "fractalview-window":
    window()
else:
    main()
