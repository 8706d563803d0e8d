load("@local_config_cuda//:defs.bzl", "PYTHON")
load("//tensorflow:tf_version.bzl", "TF_VERSION")

def _tf_wheel(ctx):
    if ctx.var.get("using_cuda") and not ctx.var.get("cuda_wheel"):
        fail("TF wheel shouldn't be built with CUDA dependencies. Please provide `--config=cuda_wheel`.")
    folder = ctx.actions.declare_directory("wheel_house")
    ctx.actions.run(
        executable = "python3",
        arguments = [ctx.file.script.path, folder.path, TF_VERSION, PYTHON] + [file.path for file in ctx.files.srcs],
        inputs = ctx.files.srcs + [ctx.file.script],
        outputs = [folder],
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([folder]))]

tf_wheel = rule(
    _tf_wheel,
    attrs = {"srcs": attr.label_list(allow_files = True), "script": attr.label(allow_single_file = True)},
)
