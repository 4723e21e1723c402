"""The site's settings."""

project = "Casemate"
extensions = ["myst_parser"]
exclude_patterns = ["generated"]  # fragments, which the pages include
myst_heading_anchors = 3
html_theme = "furo"
html_title = project
html_show_copyright = False
highlight_language = "none"
