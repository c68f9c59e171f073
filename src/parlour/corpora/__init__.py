"""Readers for public corpora, as they are downloaded."""
