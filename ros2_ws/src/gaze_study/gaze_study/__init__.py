"""Studies with people: their design, their sessions, their coding, and what is made of them."""
