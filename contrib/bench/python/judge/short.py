"""A few lines of glue, as a build or a hook runs them."""
import os
import sys


def version_key(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in text.split("."))


releases = {"1.10.2": "stable", "1.9.14": "old", "2.0.0": "testing"}
newest = max(releases, key=version_key)
name = os.path.splitext(os.path.basename(sys.argv[0]))[0]
print(f"{name}: {newest} is {releases[newest]}, of {len(releases)}")
