"""Build the website from the stored notebooks and the docs. Start reading at build.py."""
