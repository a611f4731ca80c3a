load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

exports_files(["plugin.lds"])

# The install's own compiler finds these libraries unaided.
cc_library(
    name = "core",
    linkopts = ["-lmyna_core"],
)

cc_library(
    name = "common",
    linkopts = ["-lmyna_common"],
)

cc_library(
    name = "testing",
    linkopts = ["-lmyna_testing"],
    deps = [":core"],
)

filegroup(name = "dist")
