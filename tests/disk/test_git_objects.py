import pytest

from memcli.disk import git_history


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_committed_and_staged_content_is_read(folder, hashes):
    folder.git("init", "-q", f"--object-format={hashes}")
    folder.put({"a b é": "old"}).commit()
    folder.put({"a b é": "new"}).git("add", "-A")
    names = ["HEAD:a b é", ":0:a b é", "HEAD:no such", "HEAD:gone", "HEAD:two\nlines"]
    assert git_history.read_small(folder.path, names) == {names[0]: b"old", names[1]: b"new"}
    [blob] = git_history.staged(folder.path, set()).files.values()
    assert git_history.read_blobs(folder.path, [blob]) == {blob: b"new"}
