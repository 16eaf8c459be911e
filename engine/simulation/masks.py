"""Boolean masks over fights. A mask that is uniform is the scalar `ALWAYS` or `NEVER`, with no array."""

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Ints

type Mask = Bools | np.bool_
ALWAYS, NEVER = np.True_, np.False_


def intersect_masks(first: Mask, second: Mask) -> Mask:
    """Return the conjunction of `first` and `second`."""
    if first is NEVER or second is ALWAYS:
        return first
    return second if first is ALWAYS or second is NEVER else first & second


def merge_masks(first: Mask, second: Mask) -> Mask:
    """Return the disjunction of `first` and `second`."""
    if first is ALWAYS or second is NEVER:
        return first
    return second if first is NEVER or second is ALWAYS else first | second


def subtract_mask(mask: Mask, excluded: Mask) -> Mask:
    """Return the mask that is true where `mask` is true and `excluded` is false."""
    if excluded is NEVER:
        return mask
    return NEVER if excluded is ALWAYS else intersect_masks(mask, ~excluded)


def is_any_set(mask: Mask) -> bool:
    """Return whether `mask` is true in any fight. This is several times faster than `ndarray.any`."""
    return mask is ALWAYS or (mask is not NEVER and bool(np.count_nonzero(mask)))


def find_indices(mask: Mask, count: int) -> Ints:
    """Return the indices at which `mask` is true. A scalar mask stands for `count` entries."""
    if isinstance(mask, np.ndarray):
        return mask.nonzero()[0]
    return np.arange(count if mask else 0)
