load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "robomimic",
    deps = ["//plugins/common:hdf5_arrays"],
)
