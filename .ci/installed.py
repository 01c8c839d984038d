"""Install from a wheel and from a git URL, and use each from outside the checkout."""

import subprocess
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]


def shipped(folder: Path) -> set[Path]:
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in files if path.is_file()}


def try_out(source: str, folder: Path) -> None:
    install = ["uv", "pip", "install", "--quiet", "--python", folder / "env"]
    subprocess.run([*install, "--reinstall-package", "cascade-explorer", source], check=True)
    package = next(folder.glob("env/lib/*/site-packages/explorer"))
    for name in ("assets", "demo_data"):
        assert shipped(package / name) == shipped(ROOT / name), f"{name}/ did not travel whole"

    command = folder / "env/bin/cascade-explorer"
    subprocess.run([command, "fit", "demo:karate", "--out", "edges.csv"], cwd=folder, check=True)
    assert len((folder / "edges.csv").read_text().splitlines()) > 150
    serve = [command, "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(word for word in server.stdout.readline().split() if "://" in word)
            page = build_opener(ProxyHandler({})).open(link, timeout=120).read().decode()
        finally:
            server.kill()
    assert "Cascade Explorer" in page
    print(f"Installed from {source}: fit and the app work.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(["uv", "venv", "--quiet", folder / "env"], check=True)
        subprocess.run(["uv", "build", "--quiet", "--wheel", "-o", folder, ROOT], check=True)
        try_out(str(next(folder.glob("*.whl"))), folder)
        try_out(f"git+{ROOT.as_uri()}", folder)
