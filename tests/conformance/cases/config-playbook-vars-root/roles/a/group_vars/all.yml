role: 1
