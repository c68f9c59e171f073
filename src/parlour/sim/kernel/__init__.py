"""The compiled simulator: small rules over integer arrays, run by `engine.advance`."""
