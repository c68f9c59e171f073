"""The reader: an agent's reply goes in, and what each of its sentences says comes out.

It knows the values of each column, but no row. `evaluation/system_nlu.py` checks a reading against
the rows and the bookings.
"""
