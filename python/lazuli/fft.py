"""NumPy's fft. The build writes this module's stub."""

from . import _functions

globals().update(_functions.members("fft"))
__all__ = [name for name in globals() if not name.startswith("_")]
