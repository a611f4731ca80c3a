load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(name = "held_out_error")
