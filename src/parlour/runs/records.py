"""Arrays of records as plain arrays, one for each field, so that stored ones outlive a layout."""

from collections.abc import Mapping

from parlour.arrays import Array


def by_field(arrays: Mapping[str, Array], prefix: str = "") -> dict[str, Array]:
    """Views of every field, however deep, under names such as `now.users.noise`."""
    views: dict[str, Array] = {}
    for name, array in arrays.items():
        if array.dtype.names:
            fields = {field: array[field] for field in array.dtype.names}
            views |= by_field(fields, f"{prefix}{name}.")
        else:
            views[prefix + name] = array
    return views
