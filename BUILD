load("//bazel:dist.bzl", "myna_dist")

filegroup(
    name = "experiments",
    srcs = glob(["experiments/**"]),
)

genrule(
    name = "pkgconfig",
    srcs = [
        "packaging/myna.pc.in",
        "//apps/runner:version.h",
    ],
    outs = ["myna.pc"],
    cmd = """sed "s/@VERSION@/$$(grep -o '[0-9.]\\{5,\\}' $(location //apps/runner:version.h))/" $(location packaging/myna.pc.in) >$@""",
)

myna_dist(
    name = "dist",
    contents = {
        ":experiments": "share/myna/{path}",
        ":pkgconfig": "lib/pkgconfig/{name}",
        "packaging/completion.bash": "share/bash-completion/completions/myna",
        "//apps/kit:templates": "share/myna/templates/{name}",
        "//apps/myna": "bin/{name}",
        "//apps/probe": "libexec/myna/{name}",
        "//apps/python:_core.abi3.so": "lib/python3.12/site-packages/myna/{name}",
        "//apps/python:sources": "lib/python3.12/site-packages/myna/{name}",
        "//apps/report:assets": "share/myna/{name}",
        "//bazel:plugin.lds": "share/myna/sdk/{path}",
        "//bazel:rules.bzl": "share/myna/sdk/{path}",
        "//bazel:sdk.BUILD": "share/myna/sdk/bazel/BUILD",
        "//core:libmyna_core.so": "lib/{name}",
        "//core:sdk": "include/myna/{path}",
        "//plugins": "lib/myna/plugins/{kinds}/{name}",
        "//plugins/common:libmyna_common.so": "lib/{name}",
        "//plugins/common:python/worker.py": "share/myna/python/{name}",
        "//plugins/common:python_package": "share/myna/python/myna_bridge/{name}",
        "//plugins/common:sdk": "include/myna/{path}",
        "//tests/contract:check": "libexec/myna/{name}",
        "//tests/support:myna_testing": "lib/libmyna_testing.a",
        "//tests/support:sdk": "include/myna/{path}",
    },
    visibility = ["//visibility:public"],
)

exports_files([".clang-tidy"])
