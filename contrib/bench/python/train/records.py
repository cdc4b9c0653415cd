"""Data handling: classes, JSON, CSV and sorting."""
import csv
import io
import json
from dataclasses import asdict, dataclass, field


@dataclass(order=True)
class Package:
    name: str
    size: float
    tags: list[str] = field(default_factory=list)


packages = [Package(f"lib{n * 37 % 101}", n * 1.25, ["dev"] * (n % 3)) for n in range(300)]
text = json.dumps([asdict(package) for package in sorted(packages)], indent=1)
table = io.StringIO()
writer = csv.DictWriter(table, ["name", "size", "tags"])
writer.writeheader()
writer.writerows(row for row in json.loads(text) if row["size"] > 100)
try:
    int(table.getvalue())
except ValueError as error:
    print(type(error).__name__, len(text), f"{sum(p.size for p in packages):,.2f}")
