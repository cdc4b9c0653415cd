"""System administration: files, digests and a child process."""
import hashlib
import pathlib
import shutil
import subprocess
import tempfile

with tempfile.TemporaryDirectory() as name:
    root = pathlib.Path(name)
    for number in range(12):
        path = root / f"d{number % 3}" / f"{number:02}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text("line\n" * number)
    shutil.copytree(root / "d0", root / "copy")
    for path in sorted(root.rglob("*.txt")):
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        print(path.relative_to(root), path.stat().st_size, digest[:8])
    print(subprocess.run(["ls", name], capture_output=True, text=True, check=True).stdout.split())
