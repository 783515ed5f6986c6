"""The rules of `check`: one module a rule, or a close family of them."""
