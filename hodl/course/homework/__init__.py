"""Make a folder for students: `folder` writes it, and `notebooks` prepares its lessons."""
