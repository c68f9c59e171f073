"""An agent goes in, meets simulated users or written cases, and scores come out."""
