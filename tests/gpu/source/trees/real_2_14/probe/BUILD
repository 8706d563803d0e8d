load("@local_config_cuda//cuda:build_defs.bzl", "cuda_library")

cuda_library(
    name = "kernel",
    srcs = ["kernel.cu.cc"],
    deps = [
        "@local_config_cuda//cuda:cuda_headers",
        "@local_config_cuda//cuda:cudnn_header",
    ],
)

cc_binary(
    name = "probe",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":kernel",
        "@local_config_cuda//cuda:cudart_static",
    ],
)
