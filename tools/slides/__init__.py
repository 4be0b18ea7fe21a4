"""Build a lecture for each lesson, as an editable PowerPoint deck. See docs/slides.md."""
