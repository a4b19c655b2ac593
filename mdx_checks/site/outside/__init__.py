"""What Python-Markdown never sees: pages that other plugins render, and the site's macros."""
