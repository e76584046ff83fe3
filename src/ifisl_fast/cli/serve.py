"""The command serve."""

from .options import Commands


def add_commands(commands: Commands) -> None:
    pass
