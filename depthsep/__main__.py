"""``python -m depthsep`` is the ``depthsep`` command."""

from checks.cli import main

if __name__ == "__main__":
    main()
