load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "d3rlpy",
    deps = ["//plugins/common:hdf5_arrays"],
)
