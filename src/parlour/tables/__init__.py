"""Files as people save them go in; tables of named columns come out.

`formats` turns a file into grids of text, `reader` finds the table in a grid, and `values` reads
the numbers, dates and units in its cells.
"""
