"""`python -m promptglass`."""

from promptglass.cli import main

if __name__ == "__main__":
    main()
