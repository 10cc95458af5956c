"""User studies: design, counterbalancing, sessions, coding, export and deletion."""
