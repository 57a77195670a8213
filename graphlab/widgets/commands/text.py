"""The commands for language models and model folders."""

from graphlab.widgets.commands.command import Command
from graphlab.widgets.forms import text

COMMANDS: tuple[Command, ...] = (
    Command(
        "Generate text…",
        "Type a prompt, and read how the original and the edited model continue it",
        lambda s: s.is_empty and s.session._runtime.tokenizer,
        text.generate,
    ),
    Command(
        "Export folder…",
        "Write the model with its tokenizer and an updated config.json",
        lambda s: s.is_empty and s.session._folder.files,
        text.export_folder,
    ),
)
