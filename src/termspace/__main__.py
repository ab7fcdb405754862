"""`python -m termspace`."""

import sys

from termspace.cli import main

sys.exit(main())
