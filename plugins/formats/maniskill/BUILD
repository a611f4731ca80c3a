load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "maniskill",
    deps = ["//plugins/common:hdf5_arrays"],
)
