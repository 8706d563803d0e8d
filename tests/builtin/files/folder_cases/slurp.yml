bytes: {given: printf '\377\0' > f, with: {path: HERE/f}}
an empty file: {given: touch f, with: {src: HERE/f}}
a folder: {says: "is a directory, not a file", with: {src: HERE}}
text without armor:
  given: echo café >menu
  with: {src: HERE/menu, armor: false}
