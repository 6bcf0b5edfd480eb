"""Search, and the pages of what it finds. They only read: editing is the admin's."""
