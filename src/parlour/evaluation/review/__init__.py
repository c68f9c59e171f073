"""Stored turns go in; those that went badly come out, and the owner's corrections become cases."""
