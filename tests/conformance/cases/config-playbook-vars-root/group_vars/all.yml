top: 1
