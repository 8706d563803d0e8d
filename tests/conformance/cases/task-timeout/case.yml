about: "`timeout` fails a task that takes too long."
says: [Timed out after 1 second]
