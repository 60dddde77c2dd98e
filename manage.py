#!/usr/bin/env python
from wbfpoints.cli import main

if __name__ == "__main__":
    main()
