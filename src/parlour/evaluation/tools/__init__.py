"""Agents with tools against the simulated user. Chat messages go in, and verdicts come out.

`env` is the environment. `expert`, `remote` and `local` are agents for it, `trials` scores one,
and `trl` lets TRL train one.
"""
