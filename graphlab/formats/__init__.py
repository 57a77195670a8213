"""Loading and exporting models, session files and the journal of unsaved edits."""
