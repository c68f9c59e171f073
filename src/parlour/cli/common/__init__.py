"""What several commands share: flags, printing, and opening agents, stores and ports."""
