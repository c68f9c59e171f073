"""A world as tools for a language model. A call's name and arguments go in, and JSON comes out.

`catalogue` says which tools a world has, and `toolbox` runs them on the pipeline's own search and
booking desk.
"""
