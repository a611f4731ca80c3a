"""Runs clang-tidy on each C++ source as a build action, so that unchanged ones are not redone."""

def _tidy_impl(target, ctx):
    # buildifier: disable=native-cc-info
    provider = CcInfo
    if provider not in target or target.label.workspace_name:
        return []
    files = getattr(ctx.rule.files, "srcs", [])
    context = target[provider].compilation_context
    environment = ctx.var["build_env"]
    flags = ["-std=c++20", "-I.", "--gcc-toolchain=" + environment]
    flags += ["-isystem" + path for path in context.system_includes.to_list()]
    flags += ["-D" + define for define in context.defines.to_list() + context.local_defines.to_list()]
    flags += [
        # One instruction set is enough: Highway compiles the same source for each.
        "-DHWY_COMPILE_ONLY_STATIC",
        "-march=native",
        "-isystem%s/include" % environment,
    ]
    headers = [file for file in files if file.extension == "h"]
    stamps = []
    for source in [file for file in files if file.extension == "cc"]:
        stamp = ctx.actions.declare_file("_tidy/%s/%s.ok" % (target.label.name, source.short_path))
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._config] + headers, transitive = [context.headers]),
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
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)
