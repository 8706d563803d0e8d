from tests.bridge.ansibles import path_with
from tfprov.catalog.native import module_files

MOTD = '''
    from tfprov.api import Module, Plan


    class Motd(Module):
        """Set the message of the day."""

        text: str = "Hello"
        """What it says."""
        width: int

        def plan(self, host, context):
            return Plan()
'''


def test_a_module_is_described_by_any_of_its_names(project):
    said = project.tfprov("doc", "ansible.builtin.file").stdout
    assert "path  (required; also dest, name)" in said
    assert "`directory`" in said


def test_a_role_outranks_the_module_that_it_uses(project):
    assert "venv_path" in project.tfprov("doc", "venv").stdout
    assert "\nstack" in project.tfprov("doc", "-t", "module", "venv").stdout


def test_a_lab_s_own_module_is_described(project):
    project.write({"modules/motd.py": MOTD})
    said = project.tfprov("doc", "motd").stdout
    assert "text  (default Hello)\n    What it says.\n\nwidth  (required)" in said


def test_all_modules_are_listed_and_a_near_miss_is_named(project):
    listed = project.tfprov("doc", "--list").stdout.splitlines()
    assert [line.split()[0] for line in listed] == sorted(module_files())
    assert "Did you mean 'lineinfile'?" in project.tfprov("doc", "lineinfle", expect=1).stderr


def test_a_module_of_ansibles_is_described_by_ansible(project):
    project.env["PATH"] = path_with()
    assert "to_ports" in project.tfprov("doc", "iptables").stdout
