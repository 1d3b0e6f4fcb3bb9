import errno
import sys

import pytest

from autograder.files import write_whole


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_write_that_runs_out_of_room_names_the_file_and_leaves_it_whole(tmp_path):
    import resource

    path = tmp_path / "grades.csv"
    write_whole(path, b"old")
    path.chmod(0o600)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(OSError) as raised:
            write_whole(path, bytes(2**21))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, str(path))
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"
    write_whole(path, b"new")
    assert path.stat().st_mode & 0o777 == 0o600
