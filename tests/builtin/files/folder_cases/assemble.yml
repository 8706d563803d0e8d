.parts: &parts >-
  mkdir -p parts/folder; echo b >parts/20-b; printf a >parts/10-a; : >parts/30-empty;
  printf z >parts/40-z.bak; echo hidden >parts/.hidden
fragments are joined in order:
  given: *parts
  with: {src: HERE/parts, dest: HERE/whole, mode: "0640"}
some are left out:
  given: *parts
  with: {src: HERE/parts, dest: HERE/whole, regexp: '[bn]$', ignore_hidden: true}
a delimiter with escapes:
  given: *parts
  with: {src: HERE/parts, dest: HERE/whole, delimiter: '#\t--\n'}
from the controller:
  given: *parts
  with: {src: HERE/parts, dest: HERE/whole, remote_src: false, delimiter: "# next"}
drift is repaired:
  given: mkdir parts; echo a >parts/a; echo other >whole; chmod 666 whole
  with: {src: HERE/parts, dest: HERE/whole, mode: "0600"}
an empty folder:
  given: mkdir parts
  with: {src: HERE/parts, dest: HERE/whole}
no such folder:
  with: {src: HERE/parts, dest: HERE/whole}
  says: does not exist
a file for a folder:
  given: touch parts
  with: {src: HERE/parts, dest: HERE/whole}
  says: Not a directory
a delimiter with a newline, from the controller:
  given: *parts
  with: {src: HERE/parts, dest: HERE/whole, remote_src: false, delimiter: "# next\n"}
