"""Which files a toolkit's record vouches for."""

import pytest

from tfprov.gpu.prefixes.remote.install_job import is_recorded


@pytest.mark.parametrize("name", ["lib64/libcudnn.so.8", "samples/mine.cu"])
def test_without_theirs_a_file_from_before_the_last_install_is_somebodys(tmp_path, name):
    file = tmp_path / name
    file.parent.mkdir()
    file.touch()
    record = {"method": "runfile", "files": {"lib64/libcudnn.so.8": 0}}
    minute_later, day_later = (file.stat().st_ctime + seconds for seconds in (60, 86400))
    assert is_recorded(tmp_path, name, record, minute_later)
    assert not is_recorded(tmp_path, name, record, day_later)
    assert is_recorded(tmp_path, name, record | {"theirs": []}, day_later)
