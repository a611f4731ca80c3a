load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "matlab",
    deps = [
        "//plugins/common:numpy_arrays",
        "//third_party:matio",
    ],
)
