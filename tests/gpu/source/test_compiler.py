"""The compiler and the programs that a build gets, on real hosts."""

import pytest

from tests.gpu.source.miniature import Miniature, commit, git
from tests.gpu.toolkits.toolkit_lab import HOME, listing, with_compiler
from tfprov.gpu.source.remote import builder
from tfprov.gpu.source.rules import needs
from tfprov.gpu.source.rules.programs import WHEEL_RULE

PROGRAM = '#include <cstdio>\nint main() { printf("%d", __GNUC__); }\n'


@pytest.mark.parametrize(
    ("user", "become", "gcc", "drift"),
    [
        ("admin", ["-b"], "/usr/bin/gcc-11", "dpkg --purge g++-11"),
        ("student", [], f"{HOME}/gcc-11-glibc-2.17/bin/gcc", f"rm {HOME}/gcc-11*/bin/*-gnu-g++"),
    ],
    ids=["apt", "conda"],
)
def test_a_cpu_build_gets_the_gcc_that_its_release_needs(lab, project, user, become, gcc, drift):
    host = lab.start(image=with_compiler())
    lab.enrol(project, user)
    releases = [{"version": "2.14", "gcc_max": "11"}]
    variables = {"tensorflow_version": "2.14", "tensorflow_releases": releases}
    arguments = {"stack": "{{ tensorflow_stack }}", "releases": releases, "options": {}}
    play = {
        "hosts": "all",
        "gather_facts": False,
        "vars": variables | {"tensorflow_stack_for_source": True},
        "roles": ["tfprov.tensorflow_stack"],
        "tasks": [{"tf_source_gcc": arguments}, {"assert": {"that": f"tf_source_gcc == '{gcc}'"}}],
    }
    project.write({"play.yml": [play]})
    project.converge(listing(host, "/usr/bin", HOME), *become, drift=lambda: host.sh(drift))
    host.write({"/tmp/main.cc": PROGRAM})
    assert host.sh(f"cd /tmp; {gcc} main.cc && ./a.out", user) == "11"
    assert host.sh("gcc -dumpversion") == "12"


def test_no_gcc_comes_where_bazel_brings_clang_and_patchelf_must_be_where_it_is_run(lab, project):
    mini = Miniature(lab, project, "hermetic_cc", "2.21.0")
    [host] = mini.start("a", user="admin")
    host.sh("rm /usr/bin/gcc* /usr/bin/g++*; cp /usr/bin/patchelf /usr/local/bin")
    host.sh("dpkg --purge patchelf")
    mini.play(roles=["tf_source"], wheel_gpus=["8.6"])

    def apply(wheel_rule, *arguments, **expected):
        (mini.repo / WHEEL_RULE).parent.mkdir(exist_ok=True)
        (mini.repo / WHEEL_RULE).write_text(wheel_rule)
        commit(mini.repo)
        git(mini.repo, "tag", "-f", "v2.21.0")
        return project.apply("--skip-tags", "compile", *arguments, **expected)

    apply("ctx.actions.run(use_default_shell_env = True)")
    assert "runs /usr/bin/patchelf whatever is on PATH" in apply("run()", expect=2).output
    project.apply("--skip-tags", "compile", "-b")
    assert host.file("/usr/bin/patchelf").exists
    assert host.sh("find /usr/bin /opt /home -name gcc -o -name 'gcc-1*' -o -name 'g++*'") == ""


@pytest.mark.parametrize(("version", "lacking"), [("2.17", []), ("2.18", ["avxvnniint8"])])
def test_the_real_gcc_12_says_which_of_xnnpacks_instructions_it_lacks(version, lacking):
    samples = needs.xnnpack_samples(version, "x86_64")
    assert "avx512fp16" in samples
    assert builder.unknown_instructions("gcc-12", samples) == lacking
