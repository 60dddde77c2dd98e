"""`python -m wbfpoints COMMAND`."""

from wbfpoints.cli import main

main()
