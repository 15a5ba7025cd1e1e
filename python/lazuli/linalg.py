"""NumPy's linalg. The build writes this module's stub."""

from numpy.linalg import LinAlgError

from . import _functions

globals().update(_functions.members("linalg"))
__all__ = [name for name in globals() if not name.startswith("_")]
