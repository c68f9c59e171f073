"""The reader's sentences go in, and the acts that the judge checks come out.

The reader knows only words. This is where they meet the rows, the dialogue and the bookings.
"""
