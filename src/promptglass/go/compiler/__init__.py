"""Turns a template's tree into Python functions.

The functions are built as syntax trees, so a template's text is only ever a constant in them, never source.
Where the type of a value is known while compiling, the code works on its raw form directly; everywhere else it
passes `Value`s to the `Machine`. In a traced run the data is all `Value`s, for they carry origins, but what
is only tested or compared is still read directly.
"""
