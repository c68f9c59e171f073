"""`train reader`: labelled replies go in, and the network that reads agents' words comes out."""
