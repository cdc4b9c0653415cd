"""Text handling: regular expressions, counting and wrapping."""
import collections
import re
import textwrap
from typing import Iterator


def words(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            yield from (match.group().lower() for match in re.finditer(r"[^\W\d]{3,}", line))


counts = collections.Counter(words(__file__))
summary = ", ".join("%s (%d)" % pair for pair in counts.most_common(20))
print(textwrap.fill(re.sub(r"\((\d)\)", r"x\1", summary), 50).title())
print(sorted({word[::-1] for word in counts} - set(counts))[:3], "naïve".encode().hex())
