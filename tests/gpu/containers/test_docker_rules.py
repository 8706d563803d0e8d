import json

import pytest

from tfprov.errors import TaskFailed
from tfprov.gpu.containers.rules.daemon_json import DaemonJson

NVIDIA = {"nvidia": {"path": "nvidia-container-runtime", "args": []}}


@pytest.mark.parametrize(
    ("text", "flags", "as_default", "expected"),
    [
        (" \n", "", False, {"runtimes": NVIDIA}),
        (
            '{"mtu": 9, "runtimes": {"a": {}}}',
            "",
            False,
            {"mtu": 9, "runtimes": {"a": {}} | NVIDIA},
        ),
        (
            '{"runtimes": {"nvidia": {"path": "/opt/own"}}}',
            "",
            True,
            {"runtimes": {"nvidia": {"path": "/opt/own"}}, "default-runtime": "nvidia"},
        ),
        ("{}", "dockerd --add-runtime=nvidia=/opt/own --default-runtime nvidia", True, {}),
    ],
)
def test_only_what_is_missing_is_added(text, flags, as_default, expected):
    settings = DaemonJson(flags, as_default)
    merged = settings.merged(text)
    assert json.loads(merged) == expected
    assert settings.merged(merged) == merged


@pytest.mark.parametrize(
    ("text", "flags", "says"),
    [
        ('{\n"a": 1\n"b": 2}', "--config-file /srv/d.json", "/srv/d.json:3: not valid JSON"),
        ("[]", "", "one object"),
        ('{"dns": [], "dns": []}', "", '"dns" twice'),
        ('{"runtimes": ["a"]}', "", "must be an object"),
        ("{}", "--add-runtime kata=/opt/kata", "given --add-runtime"),
        ("{}", "--default-runtime=runc", "given --default-runtime"),
    ],
)
def test_what_would_be_lost_or_keep_docker_from_starting_is_refused(text, flags, says):
    with pytest.raises(TaskFailed, match=says):
        DaemonJson(flags, as_default=True).merged(text)
