.trees: &trees >-
  mkdir -p from/sub to; echo a >from/a; echo b >from/sub/b.tmp; ln -s a from/link; chmod 600 from/a;
  echo old >to/old; touch -h -d 2020-01-01 from/* from/sub/* from to
what is in a folder:
  given: *trees
  with: {src: HERE/from/, dest: HERE/to}
  ignore: &varies [cmd, stdout_lines]
the folder itself, with options:
  given: *trees
  with: {src: HERE/from, dest: HERE/to, rsync_opts: ["--exclude '*.tmp'", --chmod=go+r]}
  ignore: *varies
what the source lacks is deleted:
  given: *trees
  with: {src: HERE/from/, dest: HERE/to, delete: true}
  ignore: [cmd]
without archive:
  given: *trees
  with: {src: HERE/from/, dest: HERE/to, archive: false, recursive: true, checksum: true, copy_links: true}
  ignore: [cmd]
no source:
  with: {src: HERE/from/, dest: HERE/to}
  says: No such file
