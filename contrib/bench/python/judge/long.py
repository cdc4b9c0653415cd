"""A report by mail, which uses much of the standard library."""
import datetime
import difflib
import email.message
import fractions
import heapq
import urllib.parse


def distances(roads: dict[int, list[tuple[int, int]]]) -> dict[int, int]:
    found: dict[int, int] = {}
    queue = [(0, 0)]
    while queue:
        distance, town = heapq.heappop(queue)
        if town not in found:
            found[town] = distance
            for other, length in roads[town]:
                heapq.heappush(queue, (distance + length, other))
    return found


def report(step: int) -> list[str]:
    roads = {n: [((n * step + k) % 500, n % 7 + k) for k in (1, 2, 3)] for n in range(500)}
    found = distances(roads)
    mean = fractions.Fraction(sum(found.values()), len(found))
    return [f"mean {mean}\n"] + [f"{town}: {found[town]}\n" for town in sorted(found)[:15]]


message = email.message.EmailMessage()
message["To"] = "Roads <roads@example.org>"
message["Subject"] = f"Routes for {datetime.date(2020, 2, 27) + datetime.timedelta(days=3):%A}"
message["Archived-At"] = "https://example.org/?" + urllib.parse.urlencode({"q": "a b", "n": 2})
message.set_content("".join(difflib.unified_diff(report(3), report(5))))
print(message.as_string())
