"""Readers for public corpora, as they are downloaded.

Paths go in. Dialogues, replies, scenes, games, trees and recordings come out, and a `Dataset`
keeps any of them prepared and split.
"""
