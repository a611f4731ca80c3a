load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "stacks",
    srcs = ["stacks.cc"],
    hdrs = ["stacks.h"],
    copts = ["-fvisibility=hidden"],
    visibility = ["//plugins/formats:__subpackages__"],
    deps = ["//core"],
)
