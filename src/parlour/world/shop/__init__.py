"""What a world needs in front of real customers: their contacts, its stock, and its own voice."""
