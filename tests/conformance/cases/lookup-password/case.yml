about: "The password lookup makes a password once, and keeps it in a file."
