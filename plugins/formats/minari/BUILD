load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "minari",
    deps = ["//plugins/common:hdf5_arrays"],
)
