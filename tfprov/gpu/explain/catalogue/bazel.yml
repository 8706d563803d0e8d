# Bazel itself.

marks:
  loading-failed:
    - error loading package
    - Extension|file|module ... has errors
    - Analysis of target ... failed
    - Loading failed
    - {says: ERROR ... bzl|WORKSPACE, line: '(?-i:ERROR): \S*(\.bzl|WORKSPACE):\d'}
  bazel-pin:
    - bazelversion
  undefined-config:
    - Config value ... is not defined in any rc file
  rc-ignored:
    - The following rc files are no longer being read
  nfs:
    - Output base ... is on NFS
    - {says: nfs, line: '/\.nfs[0-9a-f]{8}|type nfs'}
  windows:
    - {says: exe|msys|CreateProcess|CreateProcessW|Windows, line: '\b[a-z]:[\\/]|CreateProcess|\.exe\b'}

causes:
  - id: bazel-too-old
    summary: Bazel is older than this checkout's minimum.
    fix: >-
      Leave bazel_version unset and the bazel role installs the one that this release was tested
      with (`tfprov resolve` names it). The latest is often too new.
    over_after: build-succeeded
    signs:
      - Please upgrade your bazel installation to version
      - {says: Bazel version is ... expected at least, not_line: &compared_as_text 'is 0\.\d\d.*least 0\.\d\.'}
      - Bazel version ... is too old
      - {says: requires|require|needs Bazel ... or higher|later|newer, with: [build-failed], without: [bazel-pin]}
      - Outdated Bazel revision
      - {says: no such attribute, line: 'attribute .(downloaded_file_path|urls|strip_prefix|repo_mapping|python_version|(strip_)?include_prefix|local_defines|exec_properties|toolchain_\w+|win_def_file|\w+_compatible_with).', weak: true}
      - says: Unrecognized|Unknown ... option
        line: &added_option '--(no)?(@|\w*(repo_remote_exec|platform_specific_config|cc_shared_library|static_libraries_once|bzlmod|enable_workspace|repo_env|action_env|local_(ram|cpu)_resources|legacy_whole_archive|config_setting_visibility|lockfile_mode|flag_alias))'
        weak: true
      - {says: Unexpected line|command ... try import, weak: true}
      - {says: no such target|package bazel tools tools cpp|python|build, weak: true}
      - {says: type Label has no field workspace root, weak: true}
      - {says: Invalid options syntax ... local config cuda, weak: true}
      - {says: name ... is not defined, line: 'name .(depset|repository_rule|module_extension|provider|aspect|CcInfo|PyInfo|cc_common|config_common|platform_common).', weak: true}
      - {says: Bazel ... or higher|later|newer is required, without: [bazel-pin]}
      - {says: minimum|least ... Bazel version, line: '^\W*(error|fatal|fail)', without: [bazel-pin]}
      - {says: Bazel version ... is not compatible with module, line: 'compatibility: \[>'}
      - {says: file bazel tools ... does not contain symbol, weak: true}
      - {says: Unable to load file|package ... bazel tools tools build defs, weak: true}
      - {says: expected ConfigurationTransition or NoneType for cfg, weak: true}
      - {says: repository ctx ... has no method|field, weak: true}
      - {says: unexpected keyword, line: 'keyword (argument )?.(doc|environ|remotable|configure|rename_files|auth|allow_fail|working_directory|toolchains|exec_groups).', with: [loading-failed], weak: true}
      - {says: unsupported ... dict ... dict, line: '\|', with: [loading-failed], weak: true}

  - id: bazel-too-new
    summary: Bazel is newer than this checkout supports.
    fix: >-
      Leave bazel_version unset and the bazel role installs the one that this release was tested
      with (`tfprov resolve` names it).
    over_after: build-succeeded
    signs:
      - Please downgrade your bazel installation to version
      - Bazel version is ... expected at most
      - Bazel version ... is too new
      # Releases before 1.6 take 0.10 for less than 0.5.
      - {says: Bazel version is ... expected at least, line: *compared_as_text}
      - The function set has been removed in favor of depset
      - {says: The set constructor for depsets is deprecated, not_line: 'warning'}
      - {says: The native ... rule is deprecated, not_line: 'warning|debug'}
      - says: name ... is not defined
        line: 'name .(set|(new_)?(http_archive|git_repository)|http_file|maven_jar|REPOSITORY_NAME|PACKAGE_NAME|HOST_CFG|DATA_CFG|FileType). is'
        not_line: NameError
        with: [bazel]
      - says: use|using|pass|passing|with|flag ... incompatible
        line: '--(incompatible_\w+=false|noincompatible_)'
        not_line: 'unrecognized|warning|debug|options:|bazel(isk)? (build|test)|applicable config'
        with: [build-failed]
      - {says: Using cfg data on an attribute is a noop, not_line: 'warning'}
      - {says: cfg must be either host or target, weak: true}
      - {says: has|have been removed, not_line: &notice 'warning|debug|info:|note:|deprecation|#\s*error|\.(h|cc)\b', with: [loading-failed], weak: true}
      - {says: no longer supported|available|allowed, not_line: *notice, with: [loading-failed], weak: true}
      - {says: is|are deprecated, not_line: *notice, with: [loading-failed], weak: true}
      - {says: First argument of load must be a label, weak: true}
      - {says: Unrecognized option incompatible|noincompatible, not_line: *added_option, weak: true}
      - {says: local resources is deprecated, not_line: 'warning', weak: true}
      - {says: depsets cannot contain mutable items, weak: true}
      - {says: depset|string ... is not iterable, not_line: TypeError, with: [bazel], weak: true}
      - {says: no such attribute, line: 'attribute .(nocopts|\w+_api_version|exec_tools|default_python_version|\w+_runtime_libs).', weak: true}
      - {says: The following rc files are no longer being read, with: [undefined-config], weak: true}
      - {says: The WORKSPACE file is disabled by default in Bazel, with: [build-failed], weak: true}
      - {says: Bazel version ... is not compatible with module, line: 'compatibility: \[<'}
      - {says: Unrecognized option, line: 'distinct_host_configuration|shortened_obj_file_path|multi_threaded_digest|ignore_unsupported_sandboxing', weak: true}
      - {says: has no field|method, line: 'ctx\W.*\W(action|new_file|(file|template|empty)_action)\W', weak: true}
      - {says: unexpected keyword, line: 'keyword (argument )?.(single_file|non_empty|default_provider).', with: [bazel], weak: true}
      - {says: unsupported ... operand|operation ... depset, weak: true}
      - {says: missing value for mandatory attribute toolchain config, weak: true}
      - {says: no such package|target bazel tools platforms, weak: true}
      - {says: load statements must be called|appear before any other, weak: true}
      - {says: Illegal ambiguous match on configurable attribute ... jpeg, weak: true}
      - {says: toolchain found for cpu, with: [rc-ignored], weak: true}

  - id: bazel-pinned-version-missing
    summary: The checkout's .bazelversion names a Bazel that is not installed.
    fix: >-
      Set bazel_version to exactly that version, or install Bazelisk as `bazel`.
    over_after: build-succeeded
    signs:
      - The project you're trying to build requires Bazel
      - bazelversion ... but it wasn't found
      - You can install the required Bazel version via apt
      - Please put the downloaded Bazel binary into this location

  - id: bazel-cache-permissions
    summary: This user cannot write Bazel's cache, typically after Bazel ran under sudo.
    fix: >-
      Give the folder back with `sudo chown -R "$USER" ~/.cache/bazel`, and build without sudo.
      tf_source_scratch moves tf_source's own cache.
    over_after: build-succeeded
    signs:
      - {says: Permission denied, line: '\.cache/bazel|/_(bazel|blaze)_', not_line: 'warning|cannot run program|execvp|bash:|\bsh:|\brm: '}
      - Output base directory ... must be readable and writable
      - {says: is not owned by me, with: [bazel]}
      - {says: Output base directory ... could not be created, not_line: 'space|quota'}
      - {says: mkdir ... Permission denied, line: '\.cache', with: [bazel]}
      - {says: mkdir ... Permission denied, line: '(Error|FATAL): mkdir\('}
      - {says: Operation not permitted, line: '\.cache/bazel|/_bazel_', not_line: 'warning|mount|sandbox|execvp'}
      - {says: FATAL ... Permission denied, line: 'output|install|lock|server', with: [bazel], weak: true}

  - id: output-base-on-nfs
    summary: Bazel's output is on NFS, where files in use cannot be deleted.
    fix: Set tf_source_scratch (--output_user_root) to a folder on a local disk.
    over_after: build-succeeded
    signs:
      - {says: nfs ... Device or resource busy, line: '\.nfs[0-9a-f]', with: [bazel]}
      - {says: Directory not empty, with: [bazel, nfs]}
      - {says: Device or resource busy, with: [bazel, nfs]}
      - {says: Stale ... file handle, with: [bazel]}
      - {says: No locks available, with: [bazel]}
      - {says: server Directory not empty, with: [bazel]}
      - {says: nfs, line: '/\.nfs[0-9a-f]{8}', with: [bazel, build-failed], weak: true}
      - {says: failed|unable|not|cannot|couldn ... delete|remove|unlink, not_line: 'warning|denied', with: [bazel, nfs, build-failed], weak: true}

  - id: windows-bazel-sh
    summary: On Windows, Bazel cannot start the MSYS2 shell.
    fix: >-
      Set BAZEL_SH to MSYS2's bash.exe, and build from the MSYS2 terminal.
      tfprov itself manages Linux hosts only.
    over_after: build-succeeded
    signs:
      - {says: BAZEL SH environment variable is not defined|set, not_line: 'warning'}
      - {says: CreateProcess|CreateProcessW ... bash, not_line: 'too long', with: [bazel]}
      - {says: CreateProcess The system cannot find the file specified, with: [bazel]}
      - {says: Cannot run program ... bash, with: [bazel, windows]}
      - {says: set ... BAZEL SH, not_line: 'warning|debug|BAZEL_SH=', with: [build-failed], weak: true}
      - {says: Windows Subsystem for Linux has no installed distributions, with: [bazel]}
      - {says: failed ... Windows System bash exe, with: [bazel], weak: true}
      - Bazel on Windows requires ... bash
      - bash exe not found on PATH
      - Could not determine MSYS Cygwin root
      - {says: Cannot find bash in PATH, with: [windows]}
      - Error reading java io IOException CreateProcess
      - says: CreateProcess|CreateProcessW ... cannot find the file specified
        not_line: 'python|\b(cl|link|lib|java|javac|git|nvcc)\b'
        with: [bazel]
        weak: true
