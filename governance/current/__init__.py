"""Today's state as models, for lists and search. They can be dropped and made again; evidence never reads them."""
