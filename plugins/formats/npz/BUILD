load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "npz",
    deps = [
        "//plugins/common:numpy_arrays",
        "//third_party:libzip",
    ],
)
