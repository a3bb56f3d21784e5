"""The entry point: the window with no arguments, otherwise a command."""


def main() -> None:
    """Run Smokepair."""
    from cli.app import run

    run()


if __name__ == "__main__":
    main()
