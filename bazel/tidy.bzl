"""Runs clang-tidy on each C++ source as a build action, so that unchanged ones are not redone."""

def _flags(ctx):
    environment = ctx.var["build_env"]
    return [
        "-std=c++20",
        "-I.",
        "--gcc-toolchain=" + environment,
        # One instruction set is enough: Highway compiles the same source for each.
        "-DHWY_COMPILE_ONLY_STATIC",
        "-march=native",
        "-isystem%s/include" % environment,
        "-isystem%s/include/eigen3" % environment,
    ]

def _precompiled_impl(ctx):
    output = ctx.actions.declare_file(ctx.label.name + ".pch")
    ctx.actions.run_shell(
        outputs = [output],
        command = 'printf "#include <%s>\\n" $2 | "${1%-tidy}" "${@:3}"',
        arguments = [ctx.var["clang_tidy"], " ".join(ctx.attr.headers), "--no-default-config", "-c", "-xc++-header", "-", "-fpch-instantiate-templates", "-o", output.path] + _flags(ctx),
    )
    return [DefaultInfo(files = depset([output]))]

precompiled = rule(
    implementation = _precompiled_impl,
    doc = "Parses once the headers that nearly every source has, which would be half of the linter's time.",
    attrs = {"headers": attr.string_list()},
)

def _tidy_impl(target, ctx):
    # buildifier: disable=native-cc-info
    provider = CcInfo
    if provider not in target or target.label.workspace_name:
        return []
    files = getattr(ctx.rule.files, "srcs", [])
    context = target[provider].compilation_context
    flags = _flags(ctx) + ["-include-pch", ctx.file._precompiled.path, "-Xclang", "-fno-validate-pch"]
    flags += ["-isystem" + path for path in context.system_includes.to_list()]
    flags += ["-D" + define for define in context.defines.to_list() + context.local_defines.to_list()]
    headers = [file for file in files if file.extension == "h"]
    stamps = []
    for source in [file for file in files if file.extension == "cc"]:
        stamp = ctx.actions.declare_file("_tidy/%s/%s.ok" % (target.label.name, source.short_path))
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._config, ctx.file._precompiled] + headers, transitive = [context.headers]),
            outputs = [stamp],
            # On success it only counts the warnings that it hid in system headers.
            command = '"${@:2}" >"$1" 2>&1 || { cat "$1"; exit 1; }',
            arguments = [stamp.path, ctx.var["clang_tidy"], "--quiet", source.path, "--"] + flags,
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

tidy = aspect(
    implementation = _tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True), "_precompiled": attr.label(default = "//bazel:precompiled", allow_single_file = True)},
)
