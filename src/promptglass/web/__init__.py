"""The page: the calls that it makes into the library, and the ways to host it."""
