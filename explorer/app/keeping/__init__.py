"""Opening, saving, exporting, the link in the address bar, and the tables."""
