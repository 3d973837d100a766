"""The command that coding agents run on their events. It never blocks or fails them."""
