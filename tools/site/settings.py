"""Sphinx's settings."""

from pathlib import Path
from typing import Any

STATIC = Path(__file__).resolve().with_name("static")
SETTINGS: dict[str, Any] = {
    "project": "hodl",
    "extensions": ["myst_nb", "sphinx_copybutton", "tools.site.formulas"],
    "nb_execution_mode": "off",
    "nb_render_image_options": {"alt": "The figure that the code above draws"},  # If no caption.
    # The pages are written for GitHub and Jupyter, so they are read as those read them.
    "myst_enable_extensions": ["dollarmath", "strikethrough", "tasklist"],
    "myst_dmath_double_inline": True,
    "myst_dmath_allow_space": False,
    "myst_dmath_allow_digits": False,
    "myst_dmath_allow_labels": False,
    "myst_heading_anchors": 6,
    "myst_all_links_external": True,  # Left as they are written, for Draft.relink.
    "highlight_language": "none",
    "smartquotes": False,
    "suppress_warnings": ["misc.highlighting_failure", "myst.header", "myst.strikethrough"],
    "toc_object_entries_show_parents": "hide",
    "python_use_unqualified_type_names": True,
    "python_maximum_signature_line_length": 80,
    "copybutton_selector": "div:not(.output) > div.highlight pre",
    "html_theme": "sphinx_book_theme",
    "html_title": "hodl",
    "html_math_renderer": "mathml",
    "templates_path": [str(STATIC.with_name("templates"))],
    "html_static_path": [str(STATIC)],
    "html_favicon": str(STATIC / "logo.svg"),
    "html_logo": str(STATIC / "logo.svg"),
    "html_css_files": ["site.css"],
    "html_js_files": ["site.js"],
    "html_use_index": False,
    "html_domain_indices": False,
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_context": {"default_mode": "auto"},
    "html_theme_options": {
        "logo": {"text": "hodl"},
        "navbar_persistent": [],
        "use_download_button": False,
        "use_fullscreen_button": False,
        "footer_content_items": [],
        "toc_title": "On this page",
        "search_bar_text": "Search the course",
        "pygments_light_style": "github-light-colorblind",
        "pygments_dark_style": "github-dark-colorblind",
    },
}
