"""Documents that are written once, as blocks of plain text, and rendered as HTML, Word or LaTeX."""
