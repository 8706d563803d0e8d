import pytest

from tfprov.errors import InputError
from tfprov.gpu.environments.rules.requirements_file import MAX_DEPTH, read_list

DIGEST = "sha256:" + "a" * 64
LIST = f"""\
# café \\
scipy >= 1.11  # why
app[a, b]==1.0 ; python_version < "3.12" \\
    --hash={DIGEST} \\
\t--hash {DIGEST}

git+https://git.example/tools.git@v1#egg=tools
https://files.example/my_lib-1.0%2Blab-py3-none-any.whl; os_name == 'posix'
-i https://index.example/simple --pre
-f '/srv/our wheels'
last\\"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_as_people_save_it(tmp_path, encoding, newline):
    (path := tmp_path / "list").write_text(LIST, encoding, newline=newline)
    found = read_list(path)
    assert [(entry.position.line, entry.for_pip) for entry in found.requirements] == [
        (2, "scipy>=1.11"),
        (3, f'app[a,b]==1.0; python_version < "3.12" --hash={DIGEST} --hash={DIGEST}'),
        (7, "tools @ git+https://git.example/tools.git@v1#egg=tools"),
        (
            8,
            'my-lib @ https://files.example/my_lib-1.0%2Blab-py3-none-any.whl ; os_name == "posix"',
        ),
        (11, "last"),
    ]
    assert found.options == [
        "--index-url https://index.example/simple",
        "--pre",
        "--find-links '/srv/our wheels'",
    ]


def test_includes_are_found_from_the_file_that_names_them(tmp_path):
    (tmp_path / "more").mkdir()
    files = {"list": "-rmore/a", "more/a": "one\n--constraint=b", "more/b": "two<2"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    found = read_list(tmp_path / "list")
    assert [entry.text for entry in found.requirements] == ["one"]
    assert [entry.text for entry in found.constraints] == ["two<2"]


def test_includes_have_a_greatest_depth(tmp_path):
    for depth in range(MAX_DEPTH + 2):
        (tmp_path / str(depth)).write_text(f"-r {depth + 1}" if depth <= MAX_DEPTH else "deep")
    assert read_list(tmp_path / "1").requirements[0].text == "deep"
    with pytest.raises(InputError, match="more than 10 deep"):
        read_list(tmp_path / "0")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("numpy=1.26=py311_0", "is not a requirement"),
        ("pip install numpy", "is not a requirement"),
        ("app; os_name ~= 'posix'", "is not a requirement"),
        ("-e .", "editable"),
        ("./src", "is a path"),
        ("app-1.0-py3-none-any.whl", "is a path"),
        ("app @ ../src", "from a path"),
        ("git+https://me:secret@git.example/a.git", "which package"),
        ("a b https://me:secret@git.example/a.git", "is a path"),
        ("app @ https://files.example/${FILE}", "variable"),
        ("-r list", "includes itself"),
        ("-r gone", "cannot read"),
        ("-r https://files.example/list", "takes no URL"),
        ("-r", "needs a value"),
        ("-f wheels", "absolute path"),
        ("--extra-index-ur=https://me:secret@index.example", "Did you mean '--extra-index-url'"),
        ("app --pre", "a line of its own"),
        ("app --config-settings=a=b", "not supported"),
        ("app --hash=md5:00", "needs a digest"),
        (f"--hash={DIGEST}", "belongs to no requirement"),
        ("-i 'open", "closing quotation"),
    ],
)
def test_refusals_name_the_line(tmp_path, line, problem):
    (path := tmp_path / "list").write_text(f"fine\n{line}\n")
    with pytest.raises(InputError, match=problem) as refusal:
        read_list(path)
    assert str(refusal.value).startswith(f"{path}:2: ")
    assert "secret" not in str(refusal.value)
