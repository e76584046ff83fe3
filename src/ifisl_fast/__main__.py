"""`python -m ifisl_fast`, the same as `ifisl-fast`."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
