"""The array types of the engine."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# glibc returns freed memory to the system immediately until one large block has been freed, and reacquiring
# it for each query slows large pools by up to a third. This block is never written, so it uses no physical
# memory.
np.empty(2**22, np.uint8)
