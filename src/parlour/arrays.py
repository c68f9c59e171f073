"""Names for NumPy's values, apart from `compiled` so that using them does not load Numba."""

from typing import Any

# Compiled code reads records by attribute, which NumPy's annotations cannot express.
Record = Any
Array = Any
