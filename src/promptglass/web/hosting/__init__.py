"""Handing out the built page. None of this runs in the browser."""
