"""The forms that ask for the arguments of a command."""
