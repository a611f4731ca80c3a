load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "npz",
    deps = [
        "//plugins/common:description",
        "//plugins/common:numpy_arrays",
        "//plugins/common:zip_archive",
        "//plugins/common/storage/stacks",
    ],
)
