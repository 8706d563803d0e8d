import pytest
from packaging.requirements import Requirement

from tfprov.errors import InputError
from tfprov.gpu.environments.rules import lock
from tfprov.gpu.environments.rules.lock import Kind, Pin, Section

PASCAL = Kind("3.11", "x86_64", "torch 2.14.1+cu126")
AMPERE = PASCAL._replace(build="torch 2.14.1")
ARM = AMPERE._replace(machine="aarch64")
PINS = {"numpy": Pin("2.1"), "torch": Pin("2.14.1+cu126"), "tools": Pin("0.1", True, "abc")}
LOCK = {
    PASCAL: Section("a1", PINS),
    AMPERE: Section("a1", {"numpy": Pin("2.2")}),
    ARM: Section("a1", {"numpy": Pin("2.3")}),
}
FORMAT_1 = """\
# tfprov venv_lock, format 1
# tfprov writes this file. pip skips the lines that start `#:`.

# [Python 3.11, x86_64, torch 2.14.1+cu126] list a1
numpy==2.1 ; python_version == "3.11" and platform_machine == "x86_64"
#: tools==0.1 ; python_version == "3.11" and platform_machine == "x86_64"  # from a URL, commit abc
torch==2.14.1+cu126 ; python_version == "3.11" and platform_machine == "x86_64"

# [Python 3.11, x86_64, torch 2.14.1] list a1
#: numpy==2.2 ; python_version == "3.11" and platform_machine == "x86_64"

# [Python 3.11, aarch64, torch 2.14.1] list a1
numpy==2.3 ; python_version == "3.11" and platform_machine == "aarch64"
"""


def test_format_1():
    assert lock.render(LOCK) == FORMAT_1
    assert lock.parse(FORMAT_1.replace("\n", "\r\n"), "lock") == LOCK


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("numpy==2.1\n", "lock:1: this is not a lock"),
        (FORMAT_1.replace("format 1", "format 2"), "lock:1: this lock has format 2"),
        (FORMAT_1 + "<<<<<<< HEAD", "lock:14: expected NAME==VERSION"),
        (FORMAT_1 + "NumPy==2.4", "lock:14: expected NAME==VERSION, once"),
    ],
)
def test_other_files_are_refused(text, problem):
    with pytest.raises(InputError, match=problem):
        lock.parse(text, "lock")


def test_a_new_kind_of_host_starts_from_the_nearest():
    assert lock.to_keep(LOCK, ARM._replace(build="jax"), []) == {"numpy": Pin("2.3")}
    assert lock.to_keep({PASCAL: LOCK[PASCAL]}, AMPERE, []).keys() == {"numpy", "tools"}
    assert lock.to_keep(LOCK, PASCAL, [Requirement("NumPy>2.1")]).keys() == {"torch", "tools"}


@pytest.mark.parametrize("branch", ["", "@main", "@topic/one"])
def test_a_branch_is_held_at_its_commit(branch):
    text = "tools @ git+ssh://git@git.example/tools.git{}#subdirectory=a"
    assert lock.at_commit(text.format(branch), PINS) == text.format("@abc")


def test_order_spelling_and_logins_do_not_change_a_list():
    digest = lock.list_digest(["My_App>=1", "b @ https://me:old@files.example/b.zip"], [])
    assert digest == lock.list_digest(["b @ https://me:new@files.example/b.zip", "my-app >=1"], [])
    assert digest != lock.list_digest(["my-app>=2", "b @ https://files.example/b.zip"], [])
