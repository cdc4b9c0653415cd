"""A command-line tool: options, a configuration file and logging."""
import argparse
import configparser
import logging
import sys

parser = argparse.ArgumentParser(prog="mirror", description="Copy a tree of packages.")
parser.add_argument("source")
parser.add_argument("-j", "--jobs", type=int, default=1, help="copies at a time")
parser.add_argument("--verbose", action="store_true")
options = parser.parse_args(["-j", "4", "--verbose", "pool"])

settings = configparser.ConfigParser()
settings.read_string("[pool]\nroot = /srv\npath = %(root)s/pool\nretries = 3\n")
logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="%(levelname)s %(message)s")
section = settings[options.source]
logging.info("%d jobs on %s, %d tries", options.jobs, section["path"], section.getint("retries"))
print(parser.format_help())
