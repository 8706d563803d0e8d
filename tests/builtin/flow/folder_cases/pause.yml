for a time:
  with: {seconds: 1}
  ignore: [stop, stdout, stdout_lines]
