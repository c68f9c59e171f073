"""The compiled user, tracker, search, expert and judge: arrays go in, and are changed in place."""
