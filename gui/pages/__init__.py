"""The window's pages and their dialogs."""
