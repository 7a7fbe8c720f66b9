"""Words and rulings at their places in; paragraphs and tables in reading order out.

They come from a PDF's text layer or from a picture. `grids` and `lattice` find ruled tables,
`reading_order` cuts the rest into columns, `alignment` finds tables without rulings, and
`paragraphs` undoes line wrapping.
"""
