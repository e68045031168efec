"""The Space's entry point. It takes the flags of `meaningbert demo`."""

import sys

from meaningbert.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["demo", *sys.argv[1:]]))
