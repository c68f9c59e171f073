"""What the tasks that write sequences share: a corpus in, a trained encoder and decoder out."""
