load(":wheel.bzl", "tf_wheel")

tf_wheel(
    name = "wheel",
    srcs = [
        "//tensorflow:contents",
        "@local_config_cuda//:build_info.py",
    ],
    script = "make_wheel.py",
)
