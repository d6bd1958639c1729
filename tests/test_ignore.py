"""`ignore` in a bot.toml means what the same lines mean to git."""

from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from referee.bots.sources import walk
from tests.support import git

FILES = ["a.py", "b.txt", "data/keep.txt", "data/a.py", "data/sub/keep.txt", "sub/data/b.txt"]
parts = st.sampled_from(["*", "**", "data", "sub", "*.py", "keep.txt", "?.txt", "[a-b].*"])
patterns = st.builds(
    lambda start, middle, end: start + "/".join(middle) + end,
    st.sampled_from(["", "/", "!", "!/"]),
    st.lists(parts, min_size=1, max_size=3),
    st.sampled_from(["", "/"]),
)


@given(st.lists(patterns, max_size=4))
@example(["data/**", "!data/keep.txt"])
@example(["*", "!*/", "!*.py"])
@example(["data/", "!data/keep.txt"])
@settings(max_examples=150)
def test_the_files_that_are_kept_are_those_that_git_keeps(lines):
    if not Path("bot").exists():
        git("init", "-q", "bot")
        for name in FILES:
            Path("bot", name).parent.mkdir(parents=True, exist_ok=True)
            Path("bot", name).touch()
    Path("bot/.git/info").mkdir(exist_ok=True)
    Path("bot/.git/info/exclude").write_text("".join(f"{line}\n" for line in lines))
    kept = git("ls-files", "--others", "--exclude-standard", folder="bot").split()
    assert sorted(walk(Path("bot"), lines)) == sorted(kept)
