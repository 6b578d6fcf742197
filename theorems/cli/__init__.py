"""The command `theorems`. Each subcommand imports what it needs only when it runs."""
