"""A turn and a schema go in; every span that may be a slot's value comes out, as a candidate.

Finding is generous and knows no grammar. The network decides which candidates were meant.
"""
