"""Proposals and a yes go in; bookings come out, kept in memory or in a store."""
