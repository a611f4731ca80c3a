load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "npy",
    deps = ["//plugins/common:numpy_arrays"],
)
