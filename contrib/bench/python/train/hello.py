"""The least that a script does."""
import sys

print("hello from", sys.version_info.major)
