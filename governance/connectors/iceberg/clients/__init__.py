"""One module for each type of catalog. They find metadata and leave it unparsed, and they need no Django."""
