load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "gif",
    deps = [
        "//plugins/common:mujoco",
        "//third_party:egl",
        "//third_party:giflib",
    ],
)
