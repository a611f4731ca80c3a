load("@rules_cc//cc:defs.bzl", "cc_binary")

cc_binary(
    name = "_core.abi3.so",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = ["-fvisibility=hidden"],
    linkopts = [
        "-Wl,-rpath,$$ORIGIN/../../..",
        "-Wl,--exclude-libs,ALL",
    ],
    linkshared = True,
    visibility = ["//:__pkg__"],
    deps = [
        "//apps/runner",
        "//core",
        "@environment//:nanobind",
    ],
)

filegroup(
    name = "sources",
    srcs = glob(["myna/*"]),
    visibility = ["//:__pkg__"],
)
