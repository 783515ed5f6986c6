"""Limits on input from strangers, set well above real use. docs/limits.md lists them."""

MIB = 1 << 20

REQUEST_SIZE = 256 * MIB
SOURCE_SIZE = 4 * MIB
OUTPUT_SIZE = 64 * MIB

# Under WebAssembly, recursion through C ends the interpreter at about 300 levels.
JSON_DEPTH = 128
TEMPLATE_DEPTH = 100
