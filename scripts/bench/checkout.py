"""Real git repositories, for suites that depend on what git holds."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness import Repo, scratch

Files = dict[str, str]


class Checkout(Repo):
    def git(self, *arguments: str) -> None:
        self.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", *arguments])

    def write(self, files: Files) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def commit(self, files: Files, message: str) -> None:
        self.write(files)
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)


@contextmanager
def fresh_checkout() -> Iterator[Checkout]:
    """It lies in its user's home, and has one commit on `main`."""
    with scratch() as folder:
        repo = Checkout(home=folder / "test", root=folder / "test/project")
        repo.root.mkdir(parents=True)
        repo.git("init", "--initial-branch=main")
        repo.commit({"README.md": "# Project\n"}, "Start")
        yield repo
