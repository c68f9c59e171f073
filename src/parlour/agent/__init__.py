"""The pipeline: a customer's turn goes in, and a grounded reply comes out."""
