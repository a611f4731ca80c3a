load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "probe",
    srcs = ["main.cc"],
    linkopts = ["-Wl,-rpath,$$ORIGIN/../../lib"],
    visibility = ["//:__pkg__"],
    deps = ["//core"],
)
