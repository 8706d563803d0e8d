output is kept as it is:
  with: printf 'one\n\ntwo\n\n'; printf oops >&2; echo made >HERE/file
several lines:
  with: "if true\nthen echo 'a=b'\nfi\n"
another shell:
  with: echo $0 {1..3}
  task: {args: {executable: /bin/bash}}
a failure:
  with: echo sorry; exit 3
  says: non-zero return code
