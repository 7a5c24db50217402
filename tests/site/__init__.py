"""The book: `build` turns the notebooks into a site, and `check` reads that site in a browser."""
