load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(name = "c")
