"""A document of results, as JSON, to the terminal, HTML, figures and LaTeX."""
