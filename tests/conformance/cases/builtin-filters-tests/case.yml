about: "The other names of the path tests, and the rest of ansible-core's own filters and tests."
