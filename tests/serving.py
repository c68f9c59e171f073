"""A server that is open to one site, and a visitor of it."""

import time

import jwt

SITE = "https://shop.example"
TOKEN = "the-owners-own-token"
SECRET = "what the site signs its customers with"
OWNER = {"Authorization": f"Bearer {TOKEN}"}


def signed(secret=SECRET, **claims):
    claims = {"sub": "c-17", "exp": time.time() + 3600, **claims}
    return jwt.encode(claims, jwt.Key.load(secret, "HS256"), "HS256")


class Visitor:
    """Talks as the widget does."""

    def __init__(self, client, **opening):
        self.client = client
        self.id = client.post("/widget/dialogues", json=opening).raise_for_status().json()["id"]
        self.path = f"/widget/dialogues/{self.id}"

    def say(self, *texts):
        for text in texts:
            reply = self.client.post(f"{self.path}/turns", json={"text": text}).raise_for_status()
        return reply.json()

    def book(self):
        return self.say("a red wine", "two on Friday", "yes")["bookings"][-1]["reference"]
