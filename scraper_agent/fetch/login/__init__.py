"""Getting to a target's pages: its session, its login and the user's own steps."""
