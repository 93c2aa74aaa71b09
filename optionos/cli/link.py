import argparse

from optionos.startup import start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The link is good for 12 hours, while `optionos serve` is running."


def run(args: argparse.Namespace) -> None:
    start_django()

    from optionos.accounts.links import new_link, the_owner

    print(new_link(the_owner()))
