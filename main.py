"""Starts Smokepair from a checkout."""

from smokepair.__main__ import main

if __name__ == "__main__":
    main()
