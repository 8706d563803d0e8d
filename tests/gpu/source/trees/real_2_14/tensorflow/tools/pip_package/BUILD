load("@python_version_repo//:py_version.bzl", "HERMETIC_PYTHON_VERSION")

genrule(
    name = "python_tag",
    outs = ["python_tag.txt"],
    cmd = "echo cp%s >$@" % HERMETIC_PYTHON_VERSION.replace(".", ""),
)

sh_binary(
    name = "build_pip_package",
    srcs = ["build_pip_package.sh"],
    data = [":python_tag", "//probe"],
)
