a file: {given: echo a > f; chown 5:4321 f; chmod 4751 f, with: {path: HERE/f, get_mime: false}}
a folder: {with: {path: HERE, get_mime: false}}
a dangling link: {given: ln -s none l, with: {path: HERE/l, get_mime: false}}
a dangling link is followed: {given: ln -s none l, with: {path: HERE/l, follow: true}}
below a file: {says: Not a directory, given: touch f, with: {path: HERE/f/g}}
a pipe: {given: mkfifo p, with: {path: HERE/p, get_mime: false}}
no checksum: {given: touch f, with: {path: HERE/f, get_checksum: false, get_mime: false, get_attributes: false}}
md5: {given: touch f, with: {path: HERE/f, checksum: md5, get_mime: false}}
a label on a host without SELinux:
  given: touch file
  with: {path: HERE/file, get_selinux_context: true}
