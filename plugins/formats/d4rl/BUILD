load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "d4rl",
    deps = [
        "//plugins/common:hdf5_arrays",
        "//plugins/common/storage/stacks",
    ],
)
