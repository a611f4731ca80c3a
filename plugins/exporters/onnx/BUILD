load("//bazel:rules.bzl", "myna_plugin")

myna_plugin(
    name = "onnx",
    deps = ["//third_party:onnx"],
)
