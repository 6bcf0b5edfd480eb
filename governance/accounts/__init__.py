"""Users, and how they come to be signed in."""
