"""The decorators behind every compiled function."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from parlour.places import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled code never allocates, so it can do without reference counts, which would otherwise
# cost more than the work itself.
_NO_ALLOCATION = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: Function, inline: bool = True) -> Function:
    """Compile a function that only other compiled functions call."""
    compiled = numba.njit(no_cpython_wrapper=True, forceinline=inline, **_NO_ALLOCATION)(function)
    # Left alone, Numba compiles a copy for each constant and each width of integer passed in.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, named: template([*map(_widened, args)], named)
    return cast(Function, compiled)


def long_rule(function: Function) -> Function:
    """A rare one, compiled once and not into each caller. A call costs hundreds of arguments."""
    return rule(function, inline=False)


def _widened(argument: Any) -> Any:
    plain = numba.types.unliteral(argument)
    return numba.int64 if isinstance(plain, numba.types.Integer) and plain.signed else plain


def view(function: Function) -> Function:
    """Compile a one-liner that returns part of an array, which a `rule` may not."""
    return cast(Function, numba.njit(inline="always")(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk.

    Numba notices edits to the kernel's own file only, so the cache folder is named after every
    source file beside it.
    """
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    folder = Path(function.__code__.co_filename).parent
    for source in [Path(__file__), *sorted(folder.glob("*.py"))]:
        digest.update(source.read_bytes())
    configured = numba.config.CACHE_DIR
    root = Path(configured or cache_folder())
    numba.config.CACHE_DIR = str(root / digest.hexdigest()[:16])
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_NO_ALLOCATION)(function))
    finally:
        numba.config.CACHE_DIR = configured
