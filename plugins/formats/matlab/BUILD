load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "matlab",
    deps = [
        "//plugins/common:numpy_arrays",
        "//plugins/common/storage/stacks",
        "//third_party:matio",
    ],
)
