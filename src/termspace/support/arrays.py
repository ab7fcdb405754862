"""Names for the arrays that kernels take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Ids = NDArray[np.int32]
Keys = NDArray[np.uint64]
Int64s = NDArray[np.int64]
#: Where pieces of another array start or end.
Offsets = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Array = NDArray[Any]
#: In a kernel, NumPy's integers and Python's are the same thing.
Integer = int | np.integer[Any]

#: An imported weight must be under this, so that no sum of them overflows.
LARGEST_WEIGHT = 1e15


def unwritable(array: Any) -> Any:
    """A view for users, through which they cannot change what a model has learned."""
    view = array.view()
    view.flags.writeable = False
    return view
