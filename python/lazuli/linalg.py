"""NumPy's linalg. The build writes this module's stub."""

from numpy.linalg import LinAlgError

from . import _functions, _views
from ._views import matrix_transpose

diagonal = _views.last_diagonal

globals().update(_functions.members("linalg") | globals())
__all__ = [name for name in globals() if not name.startswith("_")]
