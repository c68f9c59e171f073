"""The three networks: batches of scenes and dialogues in, answers, guesses and questions out."""
