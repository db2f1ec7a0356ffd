"""The package as its users install it: outside the checkout, from a wheel or from git."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from tests.support.samples import CHAT, REWRITE, ROOT, STRIDENT

pytestmark = pytest.mark.package

PACKAGES = ("adapters", "bot", "core", "storage")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that what is tested is not an older HEAD."""
    copy = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *step, cwd=copy)
    return copy


@pytest.fixture
def elsewhere(tmp_path):
    """A new environment that borrows the locked libraries, but not the editable install."""
    folder = tmp_path / "venv"
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    # Python does not read the .pth files of a folder that is added in this way.
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder, site


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_scans_a_file_and_serves_the_console(
    source, repository, elsewhere, environment, llm
):
    folder, site = elsewhere
    environment.pop("PYTHONPATH", None)
    environment.update(llm.env)
    target = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir=dist", repository)
        [target] = Path("dist").glob("*.whl")
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "--no-deps", "--ignore-installed", "--no-compile", target)

    imported = run(python, "-c", "import bot; print(bot.__file__)")
    assert Path(imported.strip()).is_relative_to(site)
    assert files_in(site) == files_in(repository)

    Path("chat.txt").write_text(f"{CHAT}\n{STRIDENT}\n")
    polquad = folder / "bin" / "polquad"
    lines = map(json.loads, run(polquad, "scan", "chat.txt", "--json").splitlines())
    found = [(line["outcome"], line["rewrite"]) for line in lines]
    assert found == [("screened", None), ("flagged", REWRITE)]
    run(polquad, "report", "--all", "--out", "report.html")
    assert "1 of 2 messages" in Path("report.html").read_text()

    command = [polquad, "console", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as console:
        try:
            browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
            queue = browser.open(console.stdout.readline().strip(), data=b"")
            assert "traitors" in queue.read().decode()
            for asset in ("/console.css", "/console.js"):
                assert browser.open(urljoin(queue.url, asset)).read()
        finally:
            console.terminate()


def files_in(root):
    files = (file for package in PACKAGES for file in (root / package).rglob("*"))
    return {f.relative_to(root) for f in files if f.is_file() and "__pycache__" not in f.parts}
