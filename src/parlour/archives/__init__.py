"""Paths go in; the files inside them come out, unpacked within limits."""
